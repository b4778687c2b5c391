import sys

import pytest

from barm_core.plugins import registry


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package of one module and one entry point on the path."""
    modules = []

    def forget():
        registry._entry_points.cache_clear()
        registry.manager.cache_clear()

    def install(kind, code, *, name="mine", target=":Mine", package="outside", requires="barm-core"):
        (info := tmp_path / package / f"{package}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\nRequires-Dist: {requires}\n")
        (info / "entry_points.txt").write_text(f"[{registry.GROUPS[kind]}]\n{name} = {package}{target}\n")
        (info.parent / f"{package}.py").write_text(code, encoding="utf-8")
        monkeypatch.syspath_prepend(info.parent)
        modules.append(package)
        forget()

    yield install
    for module in modules:
        sys.modules.pop(module, None)
    forget()
