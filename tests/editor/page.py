"""What a journalist does in the page, on an invented article."""

from playwright.sync_api import expect

HEADLINE = "Dramma a Valdirosa"
HIDDEN = "Anna Bellandi è stata uccisa in cucina."
REST = "\n\nI funerali si terranno sabato. In paese c’è chi parla di un raptus."
SHOWN = "Il marito ha ucciso Anna Bellandi in cucina."
CARD = {"victim": "Anna Bellandi", "relationship": "marito"}

expect.set_options(timeout=15_000)


def settle(page):
    expect(page.locator("#tally")).to_contain_text("·")


def field(page, name, person=0):
    return page.locator(f"#card [name={name}]").nth(person)


def put_on_clipboard(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def paste(page, text=HIDDEN + REST, headline=HEADLINE, status="convicted", **card):
    page.fill("#headline", headline)
    put_on_clipboard(page, text)
    page.press("#text", "ControlOrMeta+V")
    for name, value in (CARD | card).items():
        field(page, name).fill(value)
    field(page, "status").select_option(status)
    page.click("#mode")
    settle(page)


def mark(page, words, nth=0):
    """Selects words in the text box. Without any, it puts the caret at the end."""
    text = page.input_value("#text")
    start = len(words.join(text.split(words)[: nth + 1])) if words else len(text)
    page.focus("#text")
    page.locator("#text").evaluate("(box, at) => box.setSelectionRange(...at)", [start, start + len(words)])


def choose(page, words, nth=0):
    page.locator("#reading [role=button].flag", has_text=words).nth(nth).click()


def offered(page):
    return page.locator(".suggestion .tracked").evaluate_all(
        "all => all.map(p => [...p.childNodes].map(n => n.nodeName == 'DEL' ? '' : n.textContent).join(''))"
    )


def accept(page, begins=""):
    """The first suggestion that begins so, whose wording it returns."""
    expect(page.get_by_role("button", name="Accetta").first).to_be_enabled()
    at, wording = next(each for each in enumerate(offered(page)) if each[1].startswith(begins))
    page.get_by_role("button", name="Accetta").nth(at).click()
    settle(page)
    return wording


def shown(page):
    return page.text_content("#shown-text")


def expect_doubts(page, count):
    """Waits for the check of the text as it is now, so that "none" is an answer and not a delay."""
    page.evaluate("""async () => {
      const { isVerified } = await import("./static/verifying.js");
      while (!isVerified()) await new Promise((resolve) => setTimeout(resolve, 20));
    }""")
    expect(page.locator(".notice.grave")).to_have_text(
        [f"Frasi da verificare prima di pubblicare: {count}. Mostra"][:count]
    )


class Dialogs:
    """Keeps what the page asks, and answers as `says_yes` has it."""

    def __init__(self, page, says_yes=False):
        self.asked, self.says_yes = [], says_yes
        page.on("dialog", self._answer)

    def _answer(self, dialog):
        self.asked.append(dialog.message)
        dialog.accept() if self.says_yes else dialog.dismiss()
