from django.db import migrations, models


def keep_maintainers_powers(apps, schema_editor):
    apps.get_model("submissions", "Token").objects.filter(user__is_staff=True).update(
        scope="unscoped"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0003_class_entries"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="scope",
            field=models.CharField(
                choices=[
                    ("builder", "Builder"),
                    ("maintainer", "Maintainer"),
                    ("unscoped", "Unscoped"),
                ],
                default="builder",
                max_length=10,
            ),
        ),
        migrations.RunPython(keep_maintainers_powers, migrations.RunPython.noop),
    ]
