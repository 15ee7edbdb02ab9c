from zorlek.site.models.sketches import RunSketch

__all__ = ["RunSketch"]
