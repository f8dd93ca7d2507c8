import pytest

from litetop.themes import palettes
from litetop.themes.palettes import SHIPPED, load_palettes, shipped_palette

BACKGROUNDS = ("background", "surface", "panel")


def save_theme(name, content):
    folder = palettes.user_theme_folder()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.toml").write_bytes(content if isinstance(content, bytes) else content.encode())


def contrast(one, other):
    """WCAG's ratio, from 1 to 21."""

    def luminance(color):
        channels = [int(color[start : start + 2], 16) / 255 for start in (1, 3, 5)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_theme_has_every_role_and_all_its_text_is_legible(name):
    colors = shipped_palette(name).colors
    assert colors.keys() == shipped_palette("dark").colors.keys()
    least = 7 if name == "high-contrast" else 4.5
    faint = [
        (role, behind)
        for role in colors.keys() - {*BACKGROUNDS, "border"}
        for behind in BACKGROUNDS
        if contrast(colors[role], colors[behind]) < least
    ]
    assert faint == []


def test_a_users_theme_takes_what_it_leaves_out_from_its_base():
    save_theme("paper", 'base = "light"\n[colors]\ngpu = "#123456"\n')
    loaded, problems = load_palettes()
    assert problems == []
    assert loaded["paper"].colors == {**shipped_palette("light").colors, "gpu": "#123456"}
    assert not loaded["paper"].dark


def test_a_theme_saved_by_notepad_loads():
    save_theme("mine", b'\xef\xbb\xbf[colors]\r\ngpu = "#123456"\r\n')
    assert load_palettes()[0]["mine"].colors["gpu"] == "#123456"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('[colors]\ngup = "#123456"', "the nearest is 'gpu'"),
        ('[colors]\ngpu = "green; }"', "gpu must look like"),
        ("[colors]\ngpu = 7", "gpu must look like"),
        ('[colours]\ngpu = "#123456"', "the nearest is 'colors'"),
        ('base = "lite"', "the nearest is 'light'"),
        ('dark = "yes"', "true or false"),
        ("colors = 3", "must be a table"),
        ("[colors", "Expected"),
        ("dark = true".encode("utf-16"), "utf-8"),
    ],
)
def test_a_bad_theme_is_skipped_with_its_reason(content, reason):
    save_theme("bad", content)
    loaded, (problem,) = load_palettes()
    assert tuple(loaded) == SHIPPED
    assert "bad.toml" in problem
    assert reason in problem
