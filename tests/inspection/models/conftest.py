from tests.stored_models import example, models  # noqa: F401
