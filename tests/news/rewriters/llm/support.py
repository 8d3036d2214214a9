"""A case, and a scripted model that needs no server."""

import json
import re

from tests.news.support import card, requests
from unslant.news.rewriters.llm.model import Question
from unslant.news.rewriters.llm.replies import Reply
from unslant.news.scene import Sentence

SOURCE = "Anna è stata uccisa in cucina."
FAITHFUL = "In cucina il marito ha ucciso Anna."
INVENTED = "Il fratello ha ucciso Anna in cucina per gelosia."
BY_RULES = "Il marito ha ucciso Anna in cucina."


def question(prompt="Ciao", **changes):
    return Question(**{"prompt": prompt, "temperature": 0.7, "max_tokens": 256, "seed": 0} | changes)


def asked(text=SOURCE, case=None):
    return requests([Sentence.alone(text)], case or card())


def sentence_in(prompt):
    return re.search("^<frase>(.*)</frase>$", prompt, re.M)[1]


def write_pairs(file, count):
    rows = (
        {
            "low": f"Nives è stata colpita dal cognato alle {hour}.",
            "high": f"Alle {hour} lui ha colpito Nives.",
        }
        for hour in range(1, count + 1)
    )
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


class Scripted:
    """A back end that gives its answers in turn, and then the last again. One may be a function."""

    name = identity = "scripted"
    is_remote = False

    def __init__(self, *answers):
        self.answers, self.questions = answers, []

    def answer(self, question):
        answer = self.answers[min(len(self.questions), len(self.answers) - 1)]
        self.questions.append(question)
        answer = answer(question) if callable(answer) else answer
        return Reply(answer) if isinstance(answer, str) else answer

    @property
    def prompts(self):
        return [question.prompt for question in self.questions]
