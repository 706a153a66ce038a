import os

from quartiles.airflow.environment import open_in_project
from tests.airflow.shop import Shop, day


def test_nothing_is_written_into_a_read_only_project(tmp_path, monkeypatch):
    shop = Shop(tmp_path)
    shop.load()
    before, access = set(tmp_path.rglob("*")), os.access
    # Root may write anywhere, so the folder's mode would not do.
    monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != (tmp_path, os.W_OK) and access(path, mode))
    with open_in_project("order_size", tmp_path, None, None, {}) as segmentation:
        assert segmentation.build(day(40)) == 1
    assert set(tmp_path.rglob("*")) == before
