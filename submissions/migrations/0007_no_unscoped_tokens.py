from django.db import migrations, models


def make_them_builders(apps, schema_editor):
    apps.get_model("submissions", "Token").objects.filter(scope="unscoped").update(scope="builder")


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0006_trial_findings"),
    ]

    operations = [
        migrations.AlterField(
            model_name="token",
            name="scope",
            field=models.CharField(
                choices=[("builder", "Builder"), ("maintainer", "Maintainer")],
                default="builder",
                max_length=10,
            ),
        ),
        migrations.RunPython(make_them_builders, migrations.RunPython.noop),
    ]
