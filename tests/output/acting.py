"""What a user does in the report of an invented result, which has 120 frames."""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def _place(page, frame):
    page.wait_for_selector("[data-ready]")
    (curves := page.locator("#curves canvas").first).scroll_into_view_if_needed()
    box = curves.bounding_box()
    return box["x"] + box["width"] * (frame + 0.5) / 120, box["y"] + 10


def seek(page, frame):
    page.mouse.click(*_place(page, frame))


def drag(page, first, last):
    page.mouse.move(*_place(page, first))
    page.mouse.down()
    page.mouse.move(*_place(page, last), steps=2)
    page.mouse.up()
