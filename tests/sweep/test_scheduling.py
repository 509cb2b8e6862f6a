"""What each job asks for, and what the progress says. Nothing is trained."""

import pytest
import torch

from raygal.errors import InputError
from raygal.space import read_space
from raygal.sweep import resources
from raygal.sweep.plan import plan_for
from raygal.sweep.progress import Meter
from raygal.sweep.resources import Slots, slots_for
from raygal.sweep.scheduler import Scheduler
from raygal.sweep.state import State
from raygal.sweep.worker import Result, has_usable_gpu

SPACE = "parameters: {graph: generated, budget: 4, model: [gcn, blend], seed: {range: 100}}"
SEARCH = "\nsearch: {parameters: {lr: {loguniform: [1e-3, 1]}}}"


@pytest.fixture
def schedule(write_space, store, monkeypatch):
    def schedule(*overrides, text=SPACE, cores=16, gpus=1):
        plan = plan_for(read_space(write_space(text), overrides), store)
        return Scheduler(State(plan, store), slots_for(plan, {"CPU": cores, "GPU": gpus}))

    monkeypatch.setattr("raygal.sweep.jobs.JOB_CELLS", 1)
    return schedule


def finish(scheduler, job, seconds=1.0):
    accuracies = {cell.id: 0.5 for cell in job.cells}
    scheduler.done(job, Result(accuracies, seconds=dict.fromkeys(job.estimates, seconds)))


@pytest.mark.parametrize(("gpus", "share", "gpu_trials"), [(0, 0, 0), (1, 0.5, 2), (16, 0.5, 8)])
def test_gpu_auto_takes_what_the_machine_has(schedule, gpus, share, gpu_trials):
    assert schedule(cores=8, gpus=gpus).slots == Slots(1, share, 8, gpu_trials)


def test_cpu_jobs_take_the_cores_that_gpu_jobs_leave_and_all_of_them_afterwards(schedule):
    scheduler = schedule()
    jobs = list(iter(scheduler.take, None))
    assert [(job.gpu, job.cells[0].model) for job in jobs] == [(True, "gcn")] * 2 + [(False, "blend")] * 14
    while on_gpu := [job for job in scheduler.running if job.gpu]:
        finish(scheduler, on_gpu[0])
        scheduler.take()
    assert len(scheduler.running) == 16


def test_a_trials_config_says_in_plain_values_what_it_carries(schedule, monkeypatch):
    from raygal.sweep.tune import cells_in, job_config

    scheduler = schedule("seed=3", "lr=0.1,0.2")
    monkeypatch.setattr("raygal.sweep.jobs.JOB_CELLS", 2)
    config = job_config(scheduler, job := scheduler.take())
    assert (config["cpu"], config["gpu"], config["compile"], config["n_cells"]) == (1, 0.5, False, 2)
    assert config["cells"].items() >= {"model": "gcn", "seed": 3, "lr": [0.1, 0.2]}.items()
    assert cells_in(config) == job.cells


@pytest.mark.parametrize(("seconds", "compiles"), [(0.1, False), (10, True)])
def test_only_long_work_on_a_gpu_is_compiled(schedule, seconds, compiles):
    scheduler = schedule()
    finish(scheduler, scheduler.take(), seconds)
    assert scheduler.compile == compiles


@pytest.mark.parametrize(
    ("gpu", "message"), [("auto", "needs 2 GPU, and 1 can"), (0.5, "cannot share a card")]
)
def test_two_workers_on_one_card_are_refused(schedule, gpu, message):
    with pytest.raises(InputError, match=message):
        schedule("resources.workers=2", f"resources.gpu={gpu}")


@pytest.mark.parametrize(("capability", "usable"), [((7, 0), False), ((7, 5), True), ((8, 9), True)])
def test_a_card_older_than_torch_was_built_for_is_no_gpu(monkeypatch, capability, usable):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    assert has_usable_gpu() == usable


def test_the_share_and_the_time_left_come_from_the_measured_speed(schedule):
    scheduler = schedule("model=gcn", cores=1, gpus=0)
    meter = Meter(scheduler)
    assert meter.read(1000) == (0, "0 of 100 cells; waiting for workers")
    for number in range(25):
        job = scheduler.take()
        job.started = 1000 + 2 * number
        meter.read(job.started)
        finish(scheduler, job, seconds=2)
    assert meter.read(1050) == (pytest.approx(0.25), "25%: 25 of 100 cells, about 0:02:30 left")


def test_a_search_is_counted_apart_from_the_planned_cells(schedule):
    scheduler = schedule("model=gcn", text=SPACE + SEARCH)
    for _ in range(8 * 2):  # a batch of points, on two seeds
        finish(scheduler, scheduler.take())
    assert Meter(scheduler).read(0)[1].startswith("0 of 100 cells, 8 of 16 search points")


def test_gpus_that_the_autoscaler_has_yet_to_add_are_counted(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert resources._may_come("GPU") == 0
    head, worker = '{"resources": {}, "max_workers": 0}', '{"resources": {"GPU": 2}, "max_workers": 5}'
    config = f'{{"max_workers": 3, "available_node_types": {{"head": {head}, "worker": {worker}}}}}'
    (tmp_path / "ray_bootstrap_config.yaml").write_text(config)
    assert resources._may_come("GPU") == 6
