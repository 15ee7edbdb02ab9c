from django.db import migrations, models


def make_them_builders(apps, schema_editor):
    apps.get_model("submissions", "Token").objects.filter(scope="unscoped").update(scope="builder")


def link_notices(apps, editor):
    """An earlier notice is about a bot if it names it, and went to its team."""
    notices = apps.get_model("submissions", "Notice").objects.filter(bot=None)
    members = apps.get_model("submissions", "Member").objects.all()
    for user, bot, name in members.values_list("user", "entry__bot", "entry__bot__name"):
        names_it = models.Q(subject__contains=name) | models.Q(body__contains=name)
        notices.filter(names_it, user=user, link="/dashboard/").update(bot=bot)


class Migration(migrations.Migration):
    dependencies = [("submissions", "0006_trial_findings")]

    operations = [
        migrations.RunPython(make_them_builders, migrations.RunPython.noop),
        migrations.RunPython(link_notices, migrations.RunPython.noop),
    ]
