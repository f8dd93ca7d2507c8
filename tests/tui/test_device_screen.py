import pytest

from litetop.device.watch import PhoneSource
from tests.standin.activity import PACKAGE, launch_app
from tests.tui.driving import LARGE, SMALL, dashboard


@pytest.fixture
def source(standin, session):
    standin.add_package(PACKAGE, native_libraries=())
    launch_app(standin)
    source = PhoneSource()
    session.start(source)
    return source


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_conclusion_and_the_fix_are_on_the_first_screen(session, source, size):
    async with dashboard(session, size, phone=source) as driver:
        await driver.sees("Partly on GPU")
        await driver.press("d")
        await driver.sees(
            "Expect OpenGL only", "Mali-G715", '<uses-native-library android:name="libOpenCL.so"'
        )
        await driver.press("c")
        assert driver.app.clipboard.startswith("<uses-native-library")
        await driver.press("escape")
        await driver.sees("Partly on GPU")


async def test_its_keys_can_be_remapped_and_a_zoom_shows_one_panel(standin, session, source):
    async with dashboard(session, SMALL, phone=source, keys={"check_again": "f5", "copy": "y"}) as driver:
        await driver.sees("Partly on GPU")
        await driver.press("d")
        await driver.sees("does not declare", "f5 check again", "y copy the fix")
        standin.properties["ro.product.model"] = "Renamed"
        await driver.press("y", "f5", "z")
        await driver.sees("Google Renamed")
        await driver.sees_no("What to do")
        assert driver.app.clipboard.startswith("<uses-native-library")
        await driver.press("escape")
        await driver.sees("What to do", "Checks")
        await driver.press("?")
        await driver.sees("f5  Check the phone again")


async def test_the_trace_key_answers_even_with_no_app_to_trace(standin, session):
    source = PhoneSource()
    session.start(source)
    async with dashboard(session, phone=source) as driver:
        await driver.sees("● live", "press T")
        await driver.press("T")
        await driver.sees("as soon as there is an app")


async def test_it_checks_again_on_request_and_after_a_reinstall(standin, session, source):
    async with dashboard(session, phone=source) as driver:
        await driver.sees("Partly on GPU")
        await driver.press("d")
        await driver.sees("does not declare")
        standin.end_process(max(standin.processes))
        standin.add_package(PACKAGE)
        launch_app(standin)
        await driver.sees("OpenCL and OpenGL should work.")
        standin.properties["ro.product.model"] = "[bold]Renamed"
        await driver.press("r")
        await driver.sees("Google [bold]Renamed")
        standin.unplug()
        await driver.sees("away", "OpenCL and OpenGL should work.")
