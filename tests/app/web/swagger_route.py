"""One route in Swagger UI, opened as a visitor opens it."""

# Swagger UI takes in what was typed only after a pause of 350 ms. The page's own timers keep their order.
_AFTER_TYPING = "new Promise((resolve) => setTimeout(resolve, 450))"


class Route:
    def __init__(self, tab, method, path):
        self._page = tab.page
        self._block = tab.page.locator(f'.opblock-{method}:has([data-path="{path}"])')
        self._block.locator(".opblock-summary-description").click()
        # Execute is shown at once, but fails until the route's description has been read.
        self._block.locator(".responses-wrapper").wait_for()
        self.button = self._block.get_by_role("button", name="Execute")
        self.body = self._block.locator("textarea.body-param__text")
        self.answer = self._block.locator(".live-responses-table")
        self.shown = self.answer.locator(".highlight-code pre")

    def choose(self, media_type, file=None):
        self._block.locator(".body-param-content-type select").select_option(media_type)
        if file:
            self._block.locator("input[type=file]").set_input_files(file)

    def fill(self, parameter, text):
        self._block.locator(f'[data-param-name="{parameter}"] input').fill(text)
        self._page.evaluate(_AFTER_TYPING)

    def execute(self):
        """By the keyboard: the page scrolls to the last answer a moment late, which can spoil a click."""
        with self._page.expect_response(lambda response: "/v1/" in response.url) as answered:
            self.button.and_(self._page.locator(":enabled")).press("Enter")
        return answered.value
