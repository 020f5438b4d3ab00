"""Just enough of pbrt's syntax to change a scene's settings, and to finish what `pbrt --upgrade` starts."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .renderers import render_file_with_motu
from .workspace import Options, cached, digest_of, run

TOKEN = re.compile(r'#.*|"[^"]*"|\[|\]|[^\s"\[\]#]+')
DECLARATION = re.compile(
    r'"\s*(float|integer|bool|string|texture|rgb|color|xyz|blackbody|spectrum|normal3?|(?:point|vector)[23]?)\s+(\w+)\s*"'
)
# pbrt-v4 stops at a parameter that it does not use, and upgrading leaves these behind.
V3_ONLY = {"nsamples", "shadowalpha", "lightsamplestrategy"}
OF_V4_DIFFUSE = {"type", "reflectance", "displacement"}
V3_ONLY_SHAPES = [["Shape", f'"{kind}"'] for kind in ("cone", "paraboloid", "hyperboloid", "heightfield", "nurbs")]
SKY_SIDE = 512


@dataclass
class Statement:
    words: list[str]  # The directive, and what stands between it and the parameters.
    parameters: dict[str, tuple[str, list[str]]] = field(default_factory=dict)  # By name: the type and the values.

    @property
    def directive(self) -> str:
        return self.words[0]

    def text_of(self, name: str) -> str:
        return self.parameters[name][1][0].strip('"') if name in self.parameters else ""

    def __str__(self) -> str:
        parameters = (f'"{kind} {name}" [ {" ".join(values)} ]' for name, (kind, values) in self.parameters.items())
        return " ".join([*self.words, *parameters])


def parse(text: str) -> list[Statement]:
    statements: list[Statement] = []
    values: list[str] | None = None  # Of the statement's last parameter.
    for token in TOKEN.findall(text):
        if token[0] == "#":
            continue
        if token[0].isupper() and token not in ("All", "StartTime", "EndTime"):
            statements.append(Statement([token]))
            values = None
        elif declaration := DECLARATION.fullmatch(token):
            values = []
            statements[-1].parameters[declaration[2]] = (declaration[1], values)
        elif values is None:
            statements[-1].words.append(token)
        elif token not in "[]":
            values.append(token)
    return statements


def write(path: Path, statements: list[Statement]) -> Path:
    path.write_text("".join(f"{statement}\n" for statement in statements))
    return path


def read(scene: Path, upgrader: Path | None = None) -> list[Statement]:
    """With included files in place and absolute names for the rest, so that it can be written anywhere."""

    def statements_of(file: Path) -> list[Statement]:
        result = []
        for statement in parse(run(upgrader, "--upgrade", file) if upgrader else file.read_text()):
            if statement.directive == "Include":
                result += statements_of(scene.parent / statement.words[1].strip('"'))
                continue
            for name in statement.parameters.keys() & {"filename", "mapname"}:
                statement.parameters[name] = ("string", [f'"{scene.parent / statement.text_of(name)}"'])
            result.append(statement)
        return result

    return statements_of(scene)


def find(statements: list[Statement], directive: str) -> Statement:
    """One that precedes the world. If there is none, a bare one is put there."""
    found = next((statement for statement in statements if statement.directive == directive), None)
    if found is None:
        statements.insert(0, found := Statement([directive]))
    return found


def _equal_area_sky(options: Options, lat_long: Path) -> Path:
    """A picture of the sky through the camera that has pbrt-v4's mapping, but for exchanging y and z."""

    def photograph(output: Path) -> None:
        scene = options.work_file("pbrt", "sky.pbrt")
        scene.write_text(
            f'Film "rgb" "integer xresolution" {SKY_SIDE} "integer yresolution" {SKY_SIDE} PixelFilter "box"\n'
            'Transform [1 0 0 0  0 0 1 0  0 1 0 0  0 0 0 1] Camera "spherical" "string mapping" "equalarea"\n'
            f'WorldBegin LightSource "infinite" "string mapname" "{lat_long}"\n'
        )
        render_file_with_motu(options, scene, output, spp=16)

    return cached(options.work_file("pbrt", f"sky-{digest_of([lat_long])}.pfm"), photograph)


def upgraded(options: Options, scene: Path, pbrt_v4: Path) -> list[Statement]:
    """To be written in the workspace's folder `pbrt`, where its skies are."""
    statements = [each for each in read(scene, pbrt_v4) if each.words[:2] not in V3_ONLY_SHAPES]
    for statement in statements:
        is_diffuse = statement.words == ["Material", '"diffuse"'] or statement.text_of("type") == "diffuse"
        statement.parameters = {
            name: value
            for name, value in statement.parameters.items()
            if (name in OF_V4_DIFFUSE if is_diffuse else name not in V3_ONLY)
        }
        if statement.words == ["LightSource", '"infinite"'] and (file := statement.text_of("filename")):
            statement.parameters["filename"] = ("string", [f'"{_equal_area_sky(options, Path(file)).name}"'])
    return statements
