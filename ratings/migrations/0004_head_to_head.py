import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0005_checkpoints_and_desk_logs"),
        ("ratings", "0003_locked_wording"),
        ("seasons", "0004_organising"),
        ("submissions", "0004_token_scopes"),
    ]

    operations = [
        migrations.RemoveIndex(model_name="match", name="match_pending"),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("pending", True)), fields=["season", "ts"], name="match_unrated"
            ),
        ),
        migrations.CreateModel(
            name="HeadToHead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wins", models.IntegerField()),
                ("draws", models.IntegerField()),
                ("losses", models.IntegerField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="match",
            name="match_by_time",
        ),
        migrations.AlterField(
            model_name="standing",
            name="status",
            field=models.CharField(
                choices=[
                    ("ranked", "Ranked"),
                    ("unranked", "Unranked"),
                    ("provisional", "Provisional"),
                    ("disqualified", "Disqualified"),
                    ("baseline", "Baseline"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["season", "ts", "trade"], name="match_in_order"),
        ),
        migrations.AddField(
            model_name="headtohead",
            name="entry",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="submissions.entry",
            ),
        ),
        migrations.AddField(
            model_name="headtohead",
            name="opponent",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="submissions.entry",
            ),
        ),
        migrations.AddField(
            model_name="headtohead",
            name="season",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="head_to_heads",
                to="seasons.season",
            ),
        ),
        migrations.AddConstraint(
            model_name="headtohead",
            constraint=models.UniqueConstraint(fields=("entry", "opponent"), name="pair_once"),
        ),
    ]
