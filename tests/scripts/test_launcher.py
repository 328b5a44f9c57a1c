"""The real launcher, around a tiny program that runs its last argument as Python."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from tooling import layers
from tooling.workspace import SCRIPTS
from tooling.zipapp import assemble, this_platform

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX modes and shells")

APP = {
    "smriti/__init__.py": "",
    "smriti/__main__.py": "import sys\ndef main():\n    exec(sys.argv[-1])\n",
    "smriti/later.py": "",
}
LIBRARIES = {"click/__init__.py": "WHOSE = 'ours'", "lazy.py": ""}
NATIVE = {"native.pth": "nested\n", "nested/deep.py": ""}
WHERE = "import smriti; print(smriti.__file__)"
DAY = 24 * 3600


def miniature(folder, app="app-1", libraries=LIBRARIES, platform=None):
    folder = folder / app / "layers"
    folder.mkdir(parents=True)
    native = f"libraries-{sys.implementation.cache_tag}"
    for name, files in {app: APP, "libraries": libraries, native: NATIVE}.items():
        wheel = folder.parent / f"{name}.whl"
        with zipfile.ZipFile(wheel, "w") as packed:
            for path, text in files.items():
                packed.writestr(path, text)
        extra = [SCRIPTS / "launcher" / "_start.py"] if name == app else []
        layers.pack([wheel], folder / f"{name}.zip", extra)
    return assemble(folder, app, "libraries", platform or this_platform())


class Machine:
    def __init__(self, folder, archive):
        self.folder, self.archive = folder, archive
        self.home, self.temp = folder / "Zoë's home", folder / "temp"
        self.home.mkdir()
        self.temp.mkdir()
        self.cache = self.home / ".cache" / "smriti" / "zipapp"
        self.fallback = self.temp / f"smriti-{os.getuid()}"
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.temp), "PATH": ""}
        self.python = [sys.executable]

    def start(self, *arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [*self.python, self.archive, *arguments]
        return subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **pipes)

    def attempt(self, *arguments, stdin=""):
        process = self.start(*arguments)
        out, err = process.communicate(stdin, timeout=60)
        return process.returncode, out, err

    def run(self, *arguments, stdin=""):
        code, out, err = self.attempt(*arguments, stdin=stdin)
        assert (code, err) == (0, "")
        return out.strip()

    def make_home_read_only(self):
        if os.getuid() == 0:
            setpriv = shutil.which("setpriv") or pytest.skip("root ignores modes, without setpriv")
            self.python = [setpriv, "--bounding-set=-dac_override", sys.executable]
        subprocess.run(["chmod", "-R", "a-w", self.home], check=True)

    def break_home(self):
        self.home.rmdir()
        self.home.touch()

    def layers(self):
        return {path.name for path in self.cache.iterdir() if path.is_dir()}

    def age(self, layer, seconds):
        (self.cache / layer).mkdir(exist_ok=True)
        os.utime(self.cache / layer, (time.time() - seconds,) * 2)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return miniature(tmp_path_factory.mktemp("miniature"))


@pytest.fixture
def machine(tmp_path, archive):
    yield Machine(tmp_path, archive)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def older_python(version):
    installed = sorted(Path(sys.base_prefix).parent.glob(f"{version}.*/bin/python"))
    return installed[0] if installed else pytest.skip(f"no Python {version} beside this one")


def test_the_program_gets_its_arguments_input_and_exit_code(machine):
    echo = "print(sys.argv[:2], input()); sys.exit(3)"
    expected = (3, f"{[str(machine.archive), 'a b']} hello\n", "")
    assert machine.attempt("a b", echo, stdin="hello") == expected
    assert machine.attempt("a b", echo, stdin="hello") == expected


@pytest.mark.parametrize("variable", [None, "XDG_CACHE_HOME"])
def test_a_later_run_loads_none_of_the_unpacking_code(machine, variable):
    if variable:
        machine.env[variable] = str(machine.folder / "elsewhere")
    probe = "print('_unpack' in sys.modules, '_interpreter' in sys.modules)"
    assert [machine.run(probe), machine.run(probe)] == ["True True", "False False"]


def test_code_goes_to_a_private_cache_and_nowhere_else(machine):
    assert machine.run(WHERE).startswith(str(machine.cache))
    assert os.listdir(machine.home) == [".cache"]
    assert machine.cache.parent.stat().st_mode & 0o777 == 0o700


def test_bytecode_is_written_even_when_the_environment_forbids_it(machine):
    machine.env["PYTHONDONTWRITEBYTECODE"] = "1"
    machine.run("pass")
    compiled = {path.name.partition(".")[0] for path in machine.cache.rglob("*.pyc")}
    assert "later" in compiled
    assert "lazy" not in compiled
    machine.run("import lazy")
    assert list(machine.cache.rglob("lazy.*.pyc"))


def test_the_users_own_packages_are_out_of_reach(machine):
    theirs = machine.folder / "theirs"
    theirs.mkdir()
    (theirs / "click.py").write_text("WHOSE = 'theirs'")
    (theirs / "other.py").touch()
    (theirs / "sitecustomize.py").write_text("import click")
    machine.env["PYTHONPATH"] = str(theirs)
    probe = "import click, sqlite3; from importlib.util import find_spec as find; "
    probe += "print(click.WHOSE, find('other'), find('pytest'))"
    assert [machine.run(probe), machine.run(probe)] == ["ours None None"] * 2


def test_a_librarys_pth_file_takes_effect(machine):
    assert machine.run("import deep; print(deep.__name__)") == "deep"


def test_first_runs_at_once_all_work(machine):
    runs = [machine.start("import click, deep; print(click.WHOSE)") for _ in range(6)]
    assert [run.communicate(timeout=60) for run in runs] == [("ours\n", "")] * 6


def test_a_killed_first_run_leaves_nothing_that_breaks_the_next(machine):
    modules = {f"module{n}.py": "WHOLE = True" for n in range(1000)}
    machine.archive = miniature(machine.folder, libraries=modules)
    half_done = machine.cache / "libraries.tmp"
    with machine.start("pass") as first:
        while not half_done.exists() and first.poll() is None:
            time.sleep(0.001)
        first.kill()
    assert machine.run("import module0, module999; print(module999.WHOLE)") == "True"
    assert not half_done.exists()


def test_a_new_build_runs_its_own_code_and_reuses_the_libraries(machine):
    machine.run("pass")
    before = machine.layers()
    machine.archive = miniature(machine.folder, app="app-2")
    assert "app-2" in machine.run(WHERE)
    assert machine.layers() == before | {"app-2"}


def test_an_unwritable_home_falls_back_to_a_private_temp_folder(machine):
    machine.make_home_read_only()
    assert machine.run(WHERE).startswith(str(machine.fallback))
    assert machine.run(WHERE).startswith(str(machine.fallback))
    assert machine.fallback.stat().st_mode & 0o777 == 0o700


def test_an_unpacked_cache_works_after_home_becomes_read_only(machine):
    machine.run("pass")
    machine.make_home_read_only()
    assert machine.run(f"import lazy; {WHERE}").startswith(str(machine.cache))
    assert os.listdir(machine.temp) == []


def test_a_copy_in_the_temp_folder_is_not_run_while_home_works(machine):
    machine.break_home()
    machine.run("pass")
    machine.home.unlink()
    assert machine.run(WHERE).startswith(str(machine.cache))


def test_a_cache_that_others_can_write_is_not_run(machine):
    machine.run("pass")
    machine.cache.parent.chmod(0o777)
    assert machine.run(WHERE).startswith(str(machine.fallback))


@pytest.mark.parametrize("flaw", ["mode", "owner", "symlink"])
def test_a_temp_folder_that_is_not_private_is_not_run(machine, flaw):
    machine.break_home()
    machine.run("pass")
    if flaw == "mode":
        machine.fallback.chmod(0o777)
    elif flaw == "symlink":
        machine.fallback.symlink_to(machine.fallback.rename(machine.folder / "moved"))
    elif os.getuid() == 0:
        os.chown(machine.fallback, 12345, 12345)
    else:
        pytest.skip("only root can give a folder away")
    assert "smriti-once-" in machine.run(WHERE)
    assert os.listdir(machine.temp) == [machine.fallback.name]


def test_files_that_a_cleaner_took_come_back(machine):
    machine.run("pass")
    (machine.cache / "libraries/site-packages/lazy.py").unlink()
    code, _, err = machine.attempt("import lazy")
    assert code == 1
    assert "Run the command again" in err
    machine.run("import lazy")


def test_a_layer_that_a_cleaner_emptied_is_filled_again(machine):
    machine.run("pass")
    shutil.rmtree(machine.cache / "libraries/site-packages")
    assert machine.run("import click; print(click.WHOSE)") == "ours"


def test_a_faulty_import_is_not_blamed_on_the_cache(machine):
    code, _, err = machine.attempt("import absent")
    assert code == 1
    assert "No module named 'absent'" in err
    assert machine.attempt("hook", "import absent")[0] == 0


def test_old_and_surplus_layers_are_pruned(machine):
    machine.run("pass")
    machine.age("app-ancient", 40 * DAY)
    for days in range(1, 20):
        machine.age(f"app-{days}-days", days * DAY)
    machine.archive = miniature(machine.folder, app="app-2")
    machine.run("pass")
    kept = machine.layers()
    assert len(kept) == 12
    assert {"app-1", "app-2", "app-1-days"} <= kept


def test_a_layer_outlives_its_age_only_while_a_server_runs_from_it(machine):
    serve = "print(flush=True); input(); import smriti.later; print('alive')"
    machine.run("pass")
    with machine.start(serve) as server:
        server.stdout.readline()
        machine.age("app-1", 40 * DAY)
        machine.archive = miniature(machine.folder, app="app-2")
        machine.run("pass")
        assert server.communicate("\n", timeout=60) == ("alive\n", "")
    machine.archive = miniature(machine.folder, app="app-3")
    machine.run("pass")
    assert "app-1" not in machine.layers()


@pytest.mark.parametrize(("command", "exit_code"), [("state", 1), ("hook", 0)])
def test_a_zipapp_for_another_platform_says_so(machine, command, exit_code):
    machine.archive = miniature(machine.folder, platform="plan9-mips")
    code, out, err = machine.attempt(command, "print('ran')")
    assert (code, out) == (exit_code, "")
    assert f"is for plan9-mips, but this Python is for {this_platform()}" in err


@pytest.mark.parametrize(("command", "exit_code"), [("state", 1), ("hook", 0)])
def test_a_damaged_zipapp_says_so(machine, command, exit_code):
    damaged = machine.folder / "damaged.pyz"
    damaged.write_bytes(machine.archive.read_bytes().replace(b"smriti/later", b"smriti/LATER"))
    machine.archive = damaged
    code, out, err = machine.attempt(command, "print('ran')")
    assert (code, out) == (exit_code, "")
    assert "Get a fresh copy" in err


@pytest.mark.parametrize("version", ["2.7", "3.6", "3.10"])
def test_an_older_python_hands_over_to_a_newer_one_on_path(machine, version):
    machine.python = [older_python(version)]
    programs = machine.folder / "bin"
    programs.mkdir()
    (programs / "python3.14").write_text("#!/bin/sh\necho 'an empty shim'; exit 127")
    (programs / "python3.14").chmod(0o755)
    (programs / "python3").symlink_to(os.path.realpath(sys.executable))
    machine.env["PATH"] = str(programs)
    probe = "import json; print(json.dumps([sys.version, sys.argv[0], input()]))"
    answer = json.loads(machine.run(probe, stdin="kept"))
    assert answer == [sys.version, str(machine.archive), "kept"]


@pytest.mark.parametrize("version", ["2.7", "3.10"])
def test_an_older_python_alone_says_what_it_needs(machine, version):
    machine.run("pass")
    machine.python = [older_python(version)]
    code, out, err = machine.attempt("print('ran')")
    assert (code, out) == (1, "")
    assert "needs CPython 3.11 to 3.14" in err
    assert f"this is Python {version}" in err
    assert machine.attempt("hook", "print('ran')")[:2] == (0, "")
