"""The options that a test of LLVM's gives to opt. Its RUN lines are read as data: none of them is ever run."""
import re
import shlex

RUN_LINE = re.compile(r"\bRUN:((?:.*\\[ \t]*\n.*?RUN:)*.*)")
CONTINUATION = re.compile(r"\\[ \t]*\n.*?RUN:")
REDIRECTION = re.compile(r"(?:\s\d)?>[>&]?\s*[^\s|]+|<(?=\s*%s)")
ABOUT_OUTPUT = re.compile(r"-(S|o|disable-output|stats|debug|debug-(only|pass.*)|pass-remarks.*|info-output-file|"
                          r"(.*-)?print(-.*)?|module-summary)(=|$)")
ABOUT_THE_TARGET = re.compile(r"-(mtriple|mcpu|mattr|data-layout)=")


def first_command(line: str) -> list[str]:
    """Its words, without redirections. Quoted text is set aside first, since a pass's parameters stand in < and >."""
    bare = re.sub(r"""'[^']*'|"[^"]*"|(?<=\w)<[^\s%]*>""", lambda quoted: "_" * len(quoted[0]), line).split("|")[0]
    line = line[:len(bare)]
    for redirection in reversed(list(REDIRECTION.finditer(bare))):
        line = f"{line[:redirection.start()]} {line[redirection.end():]}"
    return shlex.split(line)


def joined(words: list[str]) -> list[str]:
    """One word for each option, as -name or -name=value."""
    options: list[str] = []
    for word in words:
        if word.startswith("-") and word != "-":
            options.append("-" + word.lstrip("-"))
        elif word != "%s" and options and "=" not in options[-1]:
            options[-1] += f"={word}"
    return options


def opt_options(test: str) -> list[list[str]]:
    """For each different command that runs opt on the test itself, and needs no other file."""
    commands = []
    for line in RUN_LINE.findall(test):
        words = first_command(CONTINUATION.sub(" ", line))
        options = [option for option in joined(words) if not ABOUT_OUTPUT.match(option)]
        names_a_file = any("%" in option or "/" in option for option in options)
        if words[:1] == ["opt"] and "%s" in words and not names_a_file and options not in commands:
            commands.append(options)
    return commands


def target_options(options: list[str]) -> list[str]:
    """Those with which opt changes a module before any pass has run."""
    return [option for option in options if ABOUT_THE_TARGET.match(option)]
