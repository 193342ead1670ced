"""Mutations leave alone the routines that a compiler may call unasked."""
import pytest

from support import files_in, phistress

ROUTINES = [f"""define i32 @{name}(i32 %a) {{
entry:
  %f = sitofp i32 %a to float
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %a
  br i1 %c, label %loop, label %end
end:
  ret i32 %j
}}""" for name in ["memset", "__mulsi3", "handler"]]
OWN = ROUTINES[0].replace("@memset(i32 %a)", "@own(i32 %a) personality ptr @handler")


@pytest.mark.parametrize("mode", ["preserve", "valid", "invalid", "text"])
def test_no_mode_edits_a_routine(mode, tmp_path):
    (tmp_path / "parent.ll").write_text("\n".join([*ROUTINES, OWN]) + "\n")
    phistress("mutate", tmp_path / "parent.ll", "--mode", mode, "--steps", 4, "--count", 100, "--seed", 1,
              "-o", tmp_path / "out")
    mutants = [path.read_text(errors="replace") for path in files_in(tmp_path / "out")]
    assert len(mutants) == 100 and all(routine in mutant for mutant in mutants for routine in ROUTINES)


@pytest.mark.parametrize("name", ["compiler-options", "strict-floats"])
def test_a_change_of_every_function_spares_the_library(name):
    mutant = phistress("mutate", "-", "--only", name, input="\n".join([*ROUTINES, OWN])).stdout
    assert ROUTINES[0] in mutant and ROUTINES[1] in mutant and OWN not in mutant


def test_a_file_that_is_only_a_library_is_mutated():
    assert ROUTINES[0] not in phistress("mutate", "-", "--only", "split-edge", input=ROUTINES[0]).stdout
