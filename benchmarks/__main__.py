import sys
from importlib import import_module

NAMES = ("kernel", "startup", "strike", "mail", "gateway")
# Takes most of half an hour, so it runs only when it is named.
LONG = ("deep_strike",)


def main(names: list[str]) -> int:
    if unknown := set(names) - {*NAMES, *LONG}:
        sys.exit(f"There is no benchmark {unknown.pop()!r}. They are: {', '.join((*NAMES, *LONG))}.")
    missed = 0
    for name in names or NAMES:
        module = import_module(f"benchmarks.{name}")
        print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
        for figure in module.figures():
            print(figure, flush=True)
            missed += not figure.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
