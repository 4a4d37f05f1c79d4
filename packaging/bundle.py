"""Make the bundle for Claude Desktop: `python packaging/bundle.py [FILE]`."""

import sys
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    default = ROOT / "dist" / f"advent-search-{project['project']['version']}.mcpb"
    target = Path(sys.argv[1]) if sys.argv[1:] else default
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for name in ("manifest.json", "bundle_server.py"):
            bundle.write(HERE / name, name)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            bundle.write(ROOT / name, name)
        for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            for path in sorted((ROOT / package).rglob("*")):
                inside = path.relative_to(ROOT)
                stray = any(part.startswith(".") or part == "__pycache__" for part in inside.parts)
                if path.is_file() and not stray:
                    bundle.write(path, inside)
    print(target)


if __name__ == "__main__":
    main()
