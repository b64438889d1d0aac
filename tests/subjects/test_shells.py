"""A crash that a shell hides is an error, and a shell's ordinary business is not."""

import shlex
import shutil

import pytest

from popsizer.errors import RunError
from user_programs import subject_in, write

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")

GA = """\
    #!/usr/bin/env perl
    $| = 1;
    print "best 31\\n";
    print STDERR "Traceback (most recent call last):\\n" if $ARGV[0] eq "raise";
    exit 1 if $ARGV[0] eq "exit" or $ARGV[0] eq "raise";
    kill $ARGV[0], $$ if $ARGV[0] =~ /^[A-Z]/;
    print "best 50\\n" for 1 .. ($ARGV[0] eq "long" ? 50000 : 1);
"""


def run(folder, form, code):
    write(folder / "ga", GA).chmod(0o755)
    write(folder / "wrapper", f"{form}\n{code}\n").chmod(0o755)
    command = "./wrapper {size}" if form[0] == "#" else f"{form} {shlex.quote(code + ' # {size}')}"
    with subject_in(folder, command=command, fitness=r"best (\d+)", optimum=50) as subject:
        return subject.run(5, 1)


@pytest.fixture(params=["sh -c", "bash -c", "#!/bin/sh", "#!/usr/bin/env bash"])
def form(request):
    return request.param


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("./ga SEGV | tail -n 5", "signal 11"),
        ("./ga exit 2>&1 | grep best | tail -n 1", "status 1"),
        ("./ga KILL > log; cat log", "signal 9"),
        ("./ga raise > log; cat log", "status 1"),
        ("./ga exit > log; cat log", "status 1"),
        ('go() { out=$(./ga exit); echo "$out"; }; go', "status 1"),
        ('last=$(./ga TERM | tail -n 1); echo "$last"', "signal 15"),
        ("trap 'rm -f log' EXIT; go() { ./ga ABRT | tee log; }; go", "signal 6"),
        ("./ga SEGV & wait $! || true", "signal 11"),
    ],
)
def test_a_hidden_crash_is_an_error(tmp_path, form, code, cause):
    with pytest.raises(RunError, match=f"inside the shell.*{cause}"):
        run(tmp_path, form, code)


def test_a_crash_under_a_nested_sh_is_an_error(tmp_path):
    with pytest.raises(RunError, match=r"Segmentation fault|signal 11"):
        run(tmp_path, "bash -c", "sh -c './ga SEGV | tail -n 5'")


def test_a_shell_after_a_launcher_is_watched(tmp_path):
    with pytest.raises(RunError, match="status 1"):
        run(tmp_path, "env X=1 nice -n 1 sh -c", "./ga exit | tail -n 5")


@pytest.mark.parametrize(
    "code",
    [
        "if ./ga long | grep -q 'best 50'; then echo best 50; else echo best 0; fi",
        "./ga ok > log; grep none log | wc -l; ls none 2>/dev/null | sort; cat log",
        "./ga ok > log; for x in a z; do grep $x log; done | sort; cat log",
        "./ga exit || true; { ./ga exit || true; } | cat; ./ga ok",
        "sleep 9 & helper=$!; kill -KILL $helper; wait $helper; ./ga ok | cat",
        "set -eux; false || [ $? = 1 ]; ./ga ok | while read -r line; do echo $line; done",
        "echo Traceback '(most recent call last):' >&2; ./ga ok",
    ],
)
def test_a_working_script_is_left_alone(tmp_path, form, code):
    assert run(tmp_path, form, code).success


@pytest.mark.parametrize(
    "code",
    [
        "./ga exit > log || true; if ./ga exit; then exit 3; fi; cat log",
        "./ga exit; status=$?; [ $status = 1 ]",
        "./ga exit; exit 0",
        'mkdir . 2>/dev/null; n=$(echo | grep -c x); m="$(grep x ga)"; (grep zz ga); echo best 31',
    ],
)
def test_a_status_that_the_script_expects_leaves_a_plain_failure(tmp_path, form, code):
    assert run(tmp_path, form, code).best_fitness == 31
