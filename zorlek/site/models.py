from django.db import models

from arena.models import Run


class RunSketch(models.Model):
    """What a run page draws. It is made from the journal and the tape, and safe to delete."""

    WHOLE = -1

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    day = models.BigIntegerField(help_text="The day's first second, or -1 for the whole run.")
    through_ts = models.BigIntegerField()
    drawn_at = models.DateTimeField()
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "day"], name="sketch_once")]

    def __str__(self) -> str:
        return f"ChartData of run {self.run_id}"
