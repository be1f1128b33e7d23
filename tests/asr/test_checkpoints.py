"""Resuming a recogniser's training from its checkpoint."""

from types import SimpleNamespace

import numpy as np
import psutil

from s2st_asr.training.course import AcousticModel, Course, Record


def create_model(arrays):
    return SimpleNamespace(to_arrays=lambda: arrays)


def test_resumed_run_maps_no_checkpoint_file(tmp_path, monkeypatch):
    """Windows cannot rename a directory with mapped files, and each stage replaces this one."""
    monkeypatch.setattr(AcousticModel, "from_arrays", create_model)
    mapped_paths = []

    def list_mapped_files(course):
        mapped_paths.extend(region.path for region in psutil.Process().memory_maps())

    stages = [("first", lambda course: None), ("second", list_mapped_files)]
    for stage_count, means in (1, np.arange(9.0)), (2, np.zeros(9)):
        course = Course.__new__(Course)  # `run` needs no corpus
        course.model, course.record = create_model({"means": means}), Record()
        course.run(stages[:stage_count], tmp_path)
    assert course.model.to_arrays()["means"].tolist() == list(range(9))
    assert mapped_paths and not [path for path in mapped_paths if str(tmp_path) in path]
