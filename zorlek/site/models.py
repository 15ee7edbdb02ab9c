from django.db import models

from arena.models import Run


class RunChart(models.Model):
    """A run's cached `ChartData`. It is rebuilt from the journal and tape if deleted."""

    WHOLE = -1

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    day = models.BigIntegerField(help_text="The day's first second, or -1 for the whole run.")
    through_ts = models.BigIntegerField()
    drawn_at = models.DateTimeField()
    data = models.JSONField()

    class Meta:
        db_table = "site_runsketch"
        constraints = [models.UniqueConstraint(fields=["run", "day"], name="sketch_once")]

    def __str__(self) -> str:
        return f"Chart data of run {self.run_id}"
