import json
import os
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from tests.news.rewriters.seq2seq import toy


def test_the_command_reports_and_replaces_nothing(train, tmp_path):
    status, output, _ = train()
    assert status == 0
    assert "round-trip loss" in output
    assert output.endswith(f"Rewriter: {tmp_path / 'out'}\n")
    assert "--force" in train()[2]
    status, output, _ = train("--force", "--json", "--precision", "bf16", "--variant", "src-meta")
    assert json.loads(output)["settings"]["variant"] == "src-meta"
    assert {each.dtype for each in load_file(tmp_path / "out/model.safetensors").values()} == {torch.float32}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--steps 0", "--steps is 0. Give 1 or more"),
        ("--steps 1", "--denoising-steps is 2, of 1 steps"),
        ("--learning-rate nan", "--learning-rate is nan"),
        ("--learning-rate 1e30", "the loss is not a number"),
        ("--checkpoint-steps 0", "--checkpoint-steps is 0"),
        ("--token-limit 8", "once those of over 8 tokens (--token-limit) are left out"),
        ("--device cpu --precision fp16", "fp16 needs a GPU"),
        ("--device nowhere", "device 'nowhere' is not available"),
        ("--model ./no/such/folder", "neither a model's folder nor a name"),
        ("--test missing.jsonl", "missing.jsonl"),
    ],
)
def test_bad_arguments_get_one_message(train, tmp_path, arguments, message):
    status, output, errors = train(*arguments.split())
    assert (status, output, list(tmp_path.iterdir())) == (2, "", [])
    assert message in errors


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Anna,low\nIlde,low", "no sentence with high blame"),
        ("Anna,low\nIlde,some", "line 3: the blame is 'some'"),
        ("Anna,low\nUgo,high", "has no case cards"),
    ],
)
def test_bad_tables_get_one_message(train, tmp_path, rows, message):
    (tmp_path / "table.csv").write_text(f"text,blame\n{rows}\n")
    status, _, errors = train("--variant", "meta-src", data=tmp_path / "table.csv")
    assert status == 2
    assert message in errors


def test_a_table_too_small_to_measure_on_still_trains(train, tmp_path):
    (tmp_path / "table.csv").write_text(f"text,blame\nAnna,low\nUgo,high\n{'Ugo ' * 70},high\n")
    status, output, errors = train(data=tmp_path / "table.csv")
    assert status == 0
    assert "nothing is measured" in errors
    assert output.startswith("Trained on 1 low and 1 high sentences; 0 were held out, and 1 too long.")


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
@pytest.mark.slow
def test_two_processes_learn_what_one_does(train, copier, table, tmp_path):
    assert train("--device", "cpu")[0] == 0
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Without MPI, --multi_gpu is Accelerate's only way to start several processes, whatever the device.
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}"
    command = [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), "-m", "unslant"]
    command += ["train", "rewriter", table, "--model", copier, "--out", tmp_path / "two", *toy.BRIEFLY]
    done = subprocess.run(
        [*command, "--device", "cpu", "--json"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["processes"] == 2  # one object: only the main process prints
    assert sorted(each.name for each in tmp_path.iterdir()) == ["out", "two"]
    base, one, two = (
        torch.cat([each.flatten() for each in load_file(folder / "model.safetensors").values()])
        for folder in (copier, tmp_path / "out", tmp_path / "two")
    )
    assert (one - two).norm() < 0.02 * (one - base).norm()
