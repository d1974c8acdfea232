import warnings

from evergraph.legacy.shims import reporting, stand_ins


def test_a_librarys_warning_names_the_caller_of_a_shim(monkeypatch):
    shown = []
    monkeypatch.setattr(warnings, "showwarning", lambda *details: shown.append(details[2]))
    reporting.show_warnings_at_callers()
    warnings.simplefilter("always")

    stand_ins._with_fallback(None, lambda: warnings.warn("soon gone", FutureWarning, stacklevel=2))

    assert shown == [__file__]
