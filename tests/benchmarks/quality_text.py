"""Sentiment accuracy beside scikit-learn's usual pipelines, on the same rows.

Run `python -m tests.benchmarks.quality_text DATA`. Every fifth text is held out, in five turns, unless the
corpus has a test file of its own. The peers are scored with their own tokeniser and with ours, and keep
their better figure.
"""

import sys
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Inputs, Skip
from whyso.reading.request import Request
from whyso.text.methods import TextParams
from whyso.text.reading import open_corpus
from whyso.text.sentiment import train
from whyso.text.words import split_words

CORPORA = {
    "professor reviews": (["ratemyprofessor_data.txt"], []),
    "waimai": (["waimai_10k.csv"], []),
    "rt-polarity": (["pos=rt-polarity.pos", "neg=rt-polarity.neg"], []),
    "SST-5": (["sst_train.txt"], ["sst_test.txt"]),
    "IMDb sentences": (["imdb_labelled.txt"], []),
    "Yelp sentences": (["yelp_labelled.txt"], []),
}


def opened(inputs, files, tests):
    def found(names):
        return [
            "".join([*name.rpartition("=")[:2], str(inputs.find(name.rpartition("=")[2]))]) for name in names
        ]

    return open_corpus(Request.of(found(files), tests=found(tests)))


def turns(corpus, test):
    """The training rows, the corpus to score on, and the rows of it to score."""
    if test:
        return [(np.ones(len(corpus), bool), test, np.ones(len(test), bool))]
    fifth = np.arange(len(corpus)) % 5
    return [(fifth != turn, corpus, fifth == turn) for turn in range(5)]


def ours(corpus, rows, test, held):
    trained = train(corpus, TextParams(), rows=rows)
    probabilities = trained.probabilities(test.words.select(held))
    return probabilities.argmax(1), trained.median(probabilities), probabilities.max(1)


def peer(name, our_words):
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    def texts(corpus, rows):
        chosen = corpus.texts.filter(rows)
        return (split_words(chosen).list.join(" ") if our_words else chosen).to_list()

    def guess(corpus, rows, test, held):
        how = {"token_pattern": r"\S+"} if our_words else {}
        steps = {
            "bayes": (CountVectorizer(**how), MultinomialNB()),
            "logistic": (TfidfVectorizer(**how), LogisticRegression(max_iter=1000)),
        }
        pipeline = make_pipeline(*steps[name]).fit(texts(corpus, rows), corpus.ratings.codes[rows])
        probabilities = pipeline.predict_proba(texts(test, held))
        guessed, numbers = pipeline.classes_[probabilities.argmax(1)], corpus.ratings.numbers
        return guessed, None if numbers is None else numbers[guessed], probabilities.max(1)

    return guess


def measure(guess, corpus, test):
    """Accuracy, mean error on a scale of more than two ratings, and the calibration error over ten bins."""
    parts = [
        (scored.ratings.codes[held], *guess(corpus, rows, scored, held))
        for rows, scored, held in turns(corpus, test)
    ]
    actual, guessed, sure = (np.concatenate([part[i] for part in parts]) for i in (0, 1, 3))
    numbers, error = corpus.ratings.numbers, None
    if numbers is not None and len(numbers) > 2:
        error = np.abs(np.concatenate([part[2] for part in parts]) - numbers[actual]).mean()
    gaps = np.bincount((sure * 10).astype(int), sure - (actual == guessed))
    return (actual == guessed).mean(), error, np.abs(gaps).sum() / len(actual)


def cell(accuracy, error, calibration):
    off = "" if error is None else f", off by {error:.3f}"
    return f"{accuracy:.1%}{off} (calibration error {calibration:.3f})"


def main():
    inputs = Inputs(Path(), Path(sys.argv[1]))
    print("| Corpus | whyso auto | Naive Bayes | TF-IDF logistic |\n|---|---|---|---|")
    for name, files in CORPORA.items():
        try:
            corpus, test = opened(inputs, *files)
        except Skip as reason:
            print(f"| {name} | skipped: {reason} | | |")
            continue
        peers = [
            max((measure(peer(each, words), corpus, test) for words in (False, True)), key=lambda it: it[0])
            for each in ("bayes", "logistic")
        ]
        print(
            "|",
            " | ".join([name, *(cell(*it) for it in [measure(ours, corpus, test), *peers])]),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main()
