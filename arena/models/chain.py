"""What a chain season stores."""

__all__: list[str] = []
