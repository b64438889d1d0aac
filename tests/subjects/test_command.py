import json
import subprocess
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import popsizer
from popsizer.errors import PopsizerError, RunError, SubjectChanged, UsageError
from popsizer.outcome import Outcome, Run
from user_programs import subject_in, write

WORDS = {"success": "solved", "failure": "not solved"}
SUCCEED = """echo '{"success": true}'"""


def script(folder, body, arguments="{size} {seed}", **options):
    write(folder / "ga.sh", body)
    return subject_in(folder, command=f"sh ga.sh {arguments}", **options)


def test_placeholders_reach_the_program_as_single_arguments(tmp_path):
    instance = write(tmp_path / "my {size} $(x).cnf", "")
    body = f'printf "%s\\n" "$@" > seen; echo warning >&2; {SUCCEED}'
    arguments = "--n={size} {seed} {length} {instance} '{{size}} ${seed} {\"a\": {size}} {print}'"
    with script(tmp_path, body, arguments, length=9, instance=instance.name) as subject:
        assert subject.run(12, 34) == Outcome(True)
    seen = (tmp_path / "seen").read_text().splitlines()
    assert seen == ["--n=12", "34", "9", str(instance), '{size} ${seed} {"a": 12} {print}']


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"command": "ga {sise} {seed}"}, "Use {size}"),
        ({"command": "ga {size} -s{Seed}"}, "Use {seed}"),
        ({"command": "ga {size} --g={generations}"}, "unknown placeholder {generations}"),
        ({"command": "ga {seed}"}, "needs {size}"),
        ({"command": "ga {size} {length}"}, "needs `length`"),
        ({"instance": "a.cnf"}, "needs {instance}"),
        ({"command": "ga {size} | tail"}, "without a shell"),
        ({"command": "ga {size} 2>/dev/null"}, "without a shell"),
        ({"command": "ga '{size}"}, "cannot be split"),
        ({"command": " "}, "no program"),
        ({"success": "ok"}, "`otherwise_failure`"),
        ({"success": "(", "failure": "x"}, "no regular expression"),
        ({"success": "ok|", "failure": "x"}, "any output"),
        ({"fitness": "x"}, "needs `optimum`"),
        ({"optimum": 0}, "needs `fitness`"),
        ({"params": {"rate": 1}}, "Put {rate} in `command`"),
        ({"command": "ga {size} -r{rat}", "params": {"rate": 1}}, "Use {rate}"),
        ({"command": "ga {size} {a} -x{mu}", "params": {"a": 1}}, "unknown placeholder {mu}"),
        (WORDS | {"max_evaluations": 9}, "`max_evaluations` needs `evaluations`"),
        ({"no_size": True}, "no size to put in {size}"),
        ({"read": "{workdir}/out"}, "must name it too"),
    ],
)
def test_a_senseless_job_is_refused(tmp_path, options, cause):
    with pytest.raises(UsageError) as refusal:
        subject_in(tmp_path, **{"command": "ga {size}"} | options)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("ending", "cause"), [("exit 3", "status 3"), ("kill -SEGV $$", "signal 11")]
)
def test_a_crash_is_an_error_whatever_was_printed_and_can_be_reproduced(tmp_path, ending, cause):
    body = f'echo solved; printf "\\033[2Jbad $1 $2\\a\\n" >&2; touch "$3/x" && {ending}'
    with (
        script(tmp_path / "my ga", body, "{size} {seed} {workdir}", **WORDS) as subject,
        pytest.raises(RunError, match=cause) as crash,
    ):
        subject.run(5, 77)
    message = str(crash.value)
    assert "bad 5 77" in message
    assert message.replace("\n", "").isprintable()
    line = message.splitlines()[-1]
    again = subprocess.run(f"{line}; rm -r {line.split()[-1]}", shell=True, capture_output=True)
    assert b"bad 5 77" in again.stderr
    assert b"touch" not in again.stderr


def test_a_flood_of_output_neither_fills_memory_nor_hides_an_early_match(tmp_path):
    body = "echo solved; head -c 40000000 /dev/zero; head -c 20000000 /dev/zero >&2"
    with script(tmp_path, body, **WORDS) as subject:
        tracemalloc.start()
        trial = subject.trial(1, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert trial.outcome.success
    assert peak < 10_000_000
    assert "binary data" in trial.output
    assert len(trial.output) < 200


def test_each_run_has_a_fresh_workdir_that_is_then_removed(tmp_path):
    body = 'ls "$2"; echo "$2" >> folders; echo "solved $1" >> "$2/log"'
    options = WORDS | {"read": "log", "evaluations": r"\d+"}
    with script(tmp_path, body, "{size} {workdir}", **options) as subject:
        assert [subject.run(size, 1).evaluations for size in (3, 4)] == [3, 4]
    folders = set((tmp_path / "folders").read_text().split())
    assert len(folders) == 2
    assert not any(Path(folder).exists() for folder in folders)


def test_runs_that_share_a_file_never_read_one_another(tmp_path):
    earlier = write(tmp_path / "log", "solved 999")
    body = '[ "$1" = 9 ] || echo "solved $1" >> log; sleep 0.01'
    with script(tmp_path, body, read="log", evaluations=r"\d+", **WORDS) as subject:
        with ThreadPoolExecutor(4) as pool:
            outcomes = list(pool.map(subject.run, range(4), range(4)))
        with pytest.raises(RunError, match="did not write"):
            subject.run(9, 1)
    assert [outcome.evaluations for outcome in outcomes] == [0, 1, 2, 3]
    assert earlier.read_text() == "solved 999"


def test_a_trial_shows_the_command_its_output_and_what_was_read(tmp_path):
    with script(tmp_path, "echo hello; echo not solved >&2", read="STDERR", **WORDS) as subject:
        trial = subject.trial(8, 9)
    assert (trial.call, trial.outcome, trial.error) == ("sh ga.sh 8 9", Outcome(False), None)
    assert "hello" in trial.output
    assert "not solved" in trial.output


def test_the_fingerprint_follows_code_and_instances_but_not_outputs(tmp_path):
    files = {"ga": "#!/bin/sh", "ga.py": "import part", "part.py": "", "a.cnf": "", "log.txt": ""}
    for name, text in files.items():
        write(tmp_path / name, text)
    (tmp_path / "ga").chmod(0o755)
    command = "./ga -c 'python ga.py {size}' {instance} --log=log.txt"
    with subject_in(tmp_path, command=command, instance="a.cnf") as subject:
        before = subject.fingerprint()
        for name, text in files.items():
            write(tmp_path / name, text + "\n")
        after = subject.fingerprint()
    assert {name for name in before if before[name] != after[name]} == set(files) - {"log.txt"}
    json.dumps(after)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("./none", "not found at"),
        ("ga.txt", "Write ./ga.txt"),
        ("./ga.txt", "chmod"),
        ("A=1", "env"),
    ],
)
def test_a_program_that_cannot_start_is_named(tmp_path, program, cause):
    write(tmp_path / "ga.txt", "")
    with subject_in(tmp_path, command=program + " {size}") as subject:
        with pytest.raises(PopsizerError, match=cause):
            subject.fingerprint()
        with pytest.raises(RunError, match="could not be run"):
            subject.run(1, 1)


def test_a_script_edited_in_mid_session_is_not_run(tmp_path):
    with script(tmp_path, SUCCEED) as subject:
        subject.fingerprint()
        write(tmp_path / "ga.sh", SUCCEED)
        assert subject.run(1, 1).success
        write(tmp_path / "ga.sh", SUCCEED + " # better")
        with pytest.raises(SubjectChanged, match=r"ga\.sh changed"):
            subject.run(1, 1)


def test_a_script_saved_on_windows_is_explained(tmp_path):
    write(tmp_path / "ga", "#!/bin/sh\r\necho\r\n").chmod(0o755)
    with subject_in(tmp_path, command="./ga {size}") as subject:
        assert "line endings" in subject.trial(1, 1).error


def test_a_success_rule_that_never_matched_is_pointed_out(tmp_path):
    failed = Run(4, 1, False, None, None, None, False, 0.1)
    with script(tmp_path, "", success="Solvd", otherwise_failure=True) as subject:
        assert "never matched" in subject.remarks([failed] * 3)[0]
        assert not subject.remarks([failed, failed._replace(success=True)])


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'cd build && ./ga-1.2 {size}'",
        "env X=1 ga-1.2 {size}",
        "sh here.sh {size}",
        "build/beside {size}",
    ],
)
def test_a_program_behind_a_wrapper_is_watched_too(command, tmp_path, monkeypatch):
    program = write(tmp_path / "build" / "ga-1.2", "\x7fELF")
    program.chmod(0o755)
    write(tmp_path / "here.sh", 'exec build/ga-1.2 "$@"')
    write(tmp_path / "build" / "beside", '#!/bin/sh\n"$(dirname "$0")"/ga-1.2 "$@"').chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    with subject_in(tmp_path, command=command) as subject:
        before = subject.fingerprint() | subject.inputs()
        program.write_text("\x7fELF, rebuilt")
        assert subject.fingerprint() | subject.inputs() != before


def test_a_fitness_past_the_optimum_prompts_minimize():
    command = {"command": "echo best 17 {size} {seed}", "fitness": r"best (\d+)", "optimum": 0}
    assert "add `minimize`" in popsizer.run(**command, size=5, runs=2).notes[0]


def test_parameters_reach_a_command_that_has_no_size(tmp_path):
    params = {"rate": 0.25, "mode": "two {seed} words", "elitist": True}
    body = f'printf "%s\\n" "$@" > seen; {SUCCEED}'
    arguments = "--rate={rate} {mode} {elitist} {{rate}} {seed}"
    with script(tmp_path, body, arguments, params=params, no_size=True) as subject:
        assert subject.run(1, 34).success
    seen = (tmp_path / "seen").read_text().splitlines()
    assert seen == ["--rate=0.25", "two {seed} words", "true", "{rate}", "34"]


def test_a_success_that_took_too_many_evaluations_is_a_failure(tmp_path):
    options = WORDS | {"max_evaluations": 100}
    with script(tmp_path, "echo solved in $1", evaluations=r"in (\d+)", **options) as subject:
        assert [subject.run(size, 1)[:2] for size in (100, 101)] == [(True, 100), (False, 101)]
    with (
        script(tmp_path, SUCCEED, max_evaluations=100) as subject,
        pytest.raises(RunError, match="no evaluations, which `max_evaluations` needs"),
    ):
        subject.run(5, 1)
    function = {"function": lambda size, seed: (True, size), "max_evaluations": 100, "runs": 1}
    assert [popsizer.run(size=size, **function).successes for size in (100, 101)] == [1, 0]
