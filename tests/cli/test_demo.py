import importlib.util
import sys

from tensorboard_plugin_tfdbg.cli.main import main


def test_the_demo_trains_and_serves_its_own_fault(start_tensorboard, tmp_path):
    logdir = tmp_path / "my démo"
    server = start_tensorboard("demo", "--logdir", logdir, command=[sys.executable, "-m", "tensorboard_plugin_tfdbg"])
    overview = server.wait_until_read()
    assert (overview["default_run"], overview["runs"][0]["windowed"]) == ("train", True)
    (finding,) = server.get("diagnosis", run="train")["diagnosis"]["findings"]
    assert (finding["cause"], finding["certain"], finding["file"]) == ("log_of_zero", True, str(logdir / "train.py"))
    assert finding["code"] == "log_probs = tf.math.log(probs)"
    assert finding["step"] > 0
    assert server.output().count(f"Step {finding['step']}: Log made -Inf") == 1


def test_the_demo_overwrites_no_program_of_the_users(tmp_path, capsys):
    (tmp_path / "train.py").write_text("mine")
    assert main(["demo", "--logdir", str(tmp_path)]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert (tmp_path / "train.py").read_text() == "mine"


def test_without_tensorflow_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert main(["demo"]) == 2
    assert "pip install tensorflow" in capsys.readouterr().err
