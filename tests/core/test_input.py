"""Files as people save them, and files that are not IR."""
import codecs
import random

import pytest

from support import ROOT, llvm, phistress, run

CLEAN = '''; café \U0001f600
@text = constant [3 x i8] c"a
b"
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %p = phi i32 [ 1, %entry ], [ 1, %entry ]
  ret i32 %p
}
'''
CRLF = CLEAN.replace("\n", "\r\n")
SAVED = {
    "crlf": CRLF.encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "utf-16": CRLF.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "two marks": 2 * codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-32 big-endian": codecs.BOM_UTF32_BE + CLEAN.encode("utf-32-be"),
    "no-break spaces": CLEAN.replace("  ", "\u00a0\u00a0").encode(),
    "colour codes": CLEAN.replace("phi", "\x1b[01;31m\x1b[Kphi\x1b[m\x1b[K").encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_as_its_clean_form_and_plain_convert_keeps_its_bytes(name, tmp_path):
    path = tmp_path / "my résumé 1.txt"
    path.write_bytes(SAVED[name])
    assert phistress("convert", path, "--dialect", "ptr", text=False).stdout == CLEAN.encode()
    assert phistress("convert", path, text=False).stdout == SAVED[name]


def test_a_file_without_a_mark_keeps_bytes_that_are_not_utf8():
    text = b'; caf\xe9\n@s = constant [2 x i8] c"\xff\xfe"\n'
    assert phistress("convert", "-", "--dialect", "ptr", input=text, text=False).stdout == text


def test_utf16_that_grows_by_half_is_read_whole():
    text = ";" + "\u4e16" * 100000 + "\ndeclare void @f()\n"
    result = phistress("convert", "-", "--dialect", "ptr", input=text.encode("utf-16"), text=False)
    assert result.stdout == text.encode()


TWO_LINES = "\ufeff# one\n# two\n"
UNMARKED = ": this looks like UTF-16 or UTF-32 without a byte-order mark; save it as UTF-8"
BADLY_ENCODED = {
    **{f"{name} without a mark": (TWO_LINES[1:].encode(name), UNMARKED)
       for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")},
    "latin-1 after a mark": (TWO_LINES.encode() + b"# caf\xe9\n", ":3: this line is not valid UTF-8"),
    "half a surrogate pair": ((TWO_LINES + "\ud83d\n").encode("utf-16-be", "surrogatepass"),
                              ":3: this line is not valid UTF-16BE"),
    "past the last code point": (TWO_LINES.encode("utf-32-le") + b"\0\0\x11\0", ":3: this line is not valid UTF-32LE"),
    "cut in a character": (TWO_LINES.encode("utf-16-le")[:-1], ":2: the file ends in the middle of a UTF-16LE"),
}
# Each kind of text file that users write, by the command that reads one.
READERS = {
    "input.ll": ["check", "input.ll"],
    "targets.ini": ["list", "targets", "--targets", "targets.ini"],
    "known.txt": ["fuzz", "--cmd", "true {}", "--cases", 1, "--ignore-from", "known.txt"],
    "finding.json": ["corpus", "replay", "."],
}


@pytest.mark.parametrize("file", READERS)
@pytest.mark.parametrize("name", BADLY_ENCODED)
def test_a_badly_encoded_file_is_refused_with_the_line_and_the_cause(name, file, tmp_path):
    contents, message = BADLY_ENCODED[name]
    (tmp_path / file).write_bytes(contents)
    assert file + message in phistress(*READERS[file], cwd=tmp_path, status=2).stderr


def test_a_badly_encoded_seed_is_refused_with_the_line(tmp_path):
    (tmp_path / "seed.ll").write_bytes(BADLY_ENCODED["latin-1 after a mark"][0])
    result = phistress("corpus", "add", "seed.ll", "-o", "out", cwd=tmp_path, status=2)
    assert "seed.ll: line 3: this line is not valid UTF-8" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"], ids=["crlf", "cr"])
def test_a_target_file_may_have_any_mark_and_line_ends(encoding, line_end, tmp_path):
    path = tmp_path / "targets.ini"
    path.write_bytes(line_end.join(["[mine]", "compile = true {}", "summary = café \U0001f600"]).encode(encoding))
    assert "café \U0001f600" in phistress("list", "targets", "--targets", path).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_finding_still_opens_once_an_editor_has_added_a_mark(encoding, tmp_path):
    (tmp_path / "finding.json").write_bytes('{"kind": "crash", "signature": "crash: café"}'.encode(encoding))
    phistress("report", tmp_path)
    assert "café" in (tmp_path / "report.html").read_text()


def test_bitcode_goes_through_llvm_dis_or_says_that_there_is_none(tmp_path):
    path = tmp_path / "module.ll"
    run(llvm("llvm-as"), "-o", path, input=CLEAN.encode(), text=False)
    (tmp_path / "bin").mkdir()
    only_bin = {"PATH": str(tmp_path / "bin")}
    assert "bitcode, and no llvm-dis" in phistress("check", path, env=only_bin, status=2).stderr
    (tmp_path / "bin/llvm-dis").symlink_to(llvm("llvm-dis"))
    assert "%p = phi i32 [ 1, %entry ], [ 1, %entry ]" in phistress("convert", path, env=only_bin).stdout
    path.write_bytes(path.read_bytes()[:100])
    assert "bitcode that llvm-dis cannot read" in phistress("check", path, env=only_bin, status=2).stderr


NOT_IR = {
    "empty": (b"", "empty"),
    "blank": (codecs.BOM_UTF8 + b" \r\n\n", "empty"),
    "binary": (b"\x7fELF\2\1\1" + bytes(range(256)), "binary"),
    "zeros": (bytes(500), "binary"),
    "C": (b"int main(void) { return 0; }\n", ":1: not LLVM IR"),
    "cut in a body": (CLEAN.encode()[:-20], ":4: the body of @f is never closed; is the file truncated?"),
    "cut in a header": (b"declare void @f(i32,", "truncated"),
    "cut in a string": (b'@s = constant [9 x i8] c"abc', "truncated"),
    "cut in metadata": (b"!0 = !{i32 1,", "truncated"),
    "search result": (b"Lines Matching full:phi\n8 %p = phi i32 [ 1, %entry ]\n", "excerpt"),
    "grep -n": (b"8:  %p = phi i32 [ 1, %entry ]\n9-  ret i32 %p\n", "excerpt"),
    "grep of several files": (b"a/b.ll:8:  %p = phi i32 [ 1, %entry ]\n", "excerpt"),
}


@pytest.mark.parametrize("command", [["check"], ["stats"], ["convert", "--dialect", "ptr"]], ids=lambda words: words[0])
@pytest.mark.parametrize("name", NOT_IR)
def test_what_is_not_ir_gets_one_message_with_the_cause(name, command, tmp_path):
    path = tmp_path / "input.ll"
    path.write_bytes(NOT_IR[name][0])
    result = phistress(*command, path, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert result.stderr.startswith(f"phistress: {path}") and NOT_IR[name][1] in result.stderr[len(str(path)):]


def test_one_unreadable_file_does_not_stop_the_others(tmp_path):
    (tmp_path / "good.ll").write_bytes(CLEAN.encode())
    result = phistress("stats", "--json", tmp_path / "missing.ll", tmp_path, tmp_path / "good.ll", status=2)
    assert '"phis": 1' in result.stdout
    assert "missing.ll: No such file" in result.stderr and "directory" in result.stderr.splitlines()[1]


def test_damaged_files_never_crash_the_reader(tmp_path):
    choice = random.Random(1)
    for name in ("syntax.ll", "old.ll"):
        words = (ROOT / "tests/data/text" / name).read_bytes().split(b" ")
        for index in range(300):
            damaged = list(words)
            for _ in range(3):
                damaged[choice.randrange(len(words))] = choice.choice(words)
            (tmp_path / f"{index}{name}").write_bytes(b" ".join(damaged))
    result = phistress("check", *tmp_path.iterdir(), status=None, errors="replace")
    # A sanitizer's report also ends in status 1.
    assert result.returncode in (1, 2) and "Sanitizer" not in result.stderr


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o755])
@pytest.mark.parametrize("command", ["convert", "convert --dialect ptr", "mutate --seed 1"])
def test_writing_over_a_file_keeps_its_mode(command, mode, tmp_path):
    path = tmp_path / "private.ll"
    path.write_text("old")
    path.chmod(mode)
    phistress(*command.split(), "-", "-o", path, input="define i32 @f(i32 %x) {\n  ret i32 %x\n}\n", umask=0o022)
    assert "define" in path.read_text() and path.stat().st_mode & 0o777 == mode
