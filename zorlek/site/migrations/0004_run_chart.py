"""Rename the model and keep its table."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("site", "0003_moved_jobs")]

    operations = [
        migrations.AlterModelTable("RunSketch", "site_runsketch"),
        migrations.RenameModel("RunSketch", "RunChart"),
    ]
