import hashlib
import os
import random

import pytest

from elmolex.network import feature_cache
from elmolex.network.feature_cache import FeatureCache


def entries(first, count):
    keys = (hashlib.sha256(b"%d" % number).digest() for number in range(first, first + count))
    return {key: key * 10 for key in keys}


def filled(folder, values, limit=10**6):
    cache = FeatureCache(folder, limit)
    for key, value in values.items():
        cache[key] = value
    return cache


def test_writers_at_the_same_time_share_no_file_and_read_each_others(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "PAUSE_AFTER_LOOK", 0)
    caches, values = [FeatureCache(tmp_path, 10**6) for _ in range(3)], entries(0, 30)
    for number, (key, value) in enumerate(values.items()):
        assert caches[number % 3].get(key) is None
        caches[number % 3][key] = value
    assert all(cache.get(key) == values[key] for cache in caches for key in values)
    assert len(list(tmp_path.glob("*.pack"))) == 3


@pytest.mark.parametrize("seed", range(20))
def test_damage_loses_entries_but_never_changes_one(tmp_path, seed):
    generator, values = random.Random(seed), entries(0, 20)
    filled(tmp_path, values)
    (path,) = tmp_path.glob(generator.choice(["*.pack", "*.index"]))
    data = path.read_bytes()
    place = generator.randrange(len(data))
    path.write_bytes(data[:place] + generator.choice([b"", bytes(9) + data[place + 9 :]]))
    cache = FeatureCache(tmp_path, 10**6)
    lost = {key: value for key, value in values.items() if cache.get(key) != value}
    assert lost and all(cache.get(key) is None for key in lost)
    filled(tmp_path, lost)
    assert all(FeatureCache(tmp_path, 10**6).get(key) == values[key] for key in values)


def test_only_what_nobody_uses_makes_room(tmp_path, caplog):
    idle, used, new, limit = entries(0, 40), entries(100, 40), entries(200, 90), 40_000
    for values in (idle, used):
        filled(tmp_path, values, limit)
    for pack in tmp_path.glob("*.pack"):
        os.utime(pack, (0, 0))
    assert all(map(FeatureCache(tmp_path, limit).get, used))
    filled(tmp_path, new, limit)
    cache = FeatureCache(tmp_path, limit)
    assert all(map(cache.get, used)) and not any(map(cache.get, idle))
    assert 70 < len(list(filter(cache.get, new))) < 90
    assert sum(pack.stat().st_size for pack in tmp_path.glob("*.pack")) <= limit
    assert caplog.text.count("ELMOLEX_CACHE_GB") == 1


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = filled(tmp_path / "file" / "below", values := entries(0, 3))
    assert not any(map(cache.get, values)) and "runs again each epoch" in caplog.text
