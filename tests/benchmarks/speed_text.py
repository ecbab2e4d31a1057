"""Counting n-grams, completing terms, naive Bayes and labelling a file, beside the usual tools."""

import sys
from collections import Counter
from functools import partial

from tests.benchmarks.harness import WHYSO, Case, output_of

REVIEWS, REVIEW_WORDS, VOCABULARY = 150_000, 42, 30_000
TERMS, TOP = 1_000_000, 10
PREFIXES = "abcdefghijklmnopqrstuvwxyz"
TOKEN = r"\w+"  # on the texts made here, this finds the same words as whyso


def made_up_words(chance, count, shortest, longest):
    letters = chance.integers(ord("a"), ord("z") + 1, (count, longest), dtype="uint8")
    sizes = chance.integers(shortest, longest + 1, count)
    return [row[:size].tobytes().decode() for row, size in zip(letters, sizes, strict=True)]


def write_reviews(path):
    """Words follow Zipf's law, a rating tilts them, and one in eight ends a sentence."""
    import numpy as np
    import polars as pl

    chance = np.random.default_rng(0)
    words = pl.Series(sorted(made_up_words(chance, VOCABULARY, 2, 9), key=lambda word: len(word) > 4))
    sizes, ratings = chance.poisson(REVIEW_WORDS, REVIEWS) + 1, chance.integers(1, 6, REVIEWS)
    review = np.repeat(np.arange(REVIEWS), sizes)
    shares = 1 / np.arange(2, VOCABULARY + 2) ** 1.1
    drawn = chance.choice(VOCABULARY, len(review), p=shares / shares.sum())
    drawn = (drawn + ratings[review] * (chance.random(len(review)) < 0.2)) % VOCABULARY
    ends = pl.Series(["", "."]).gather((chance.random(len(review)) < 1 / 8).astype(int))
    frame = pl.DataFrame({"review": review, "word": words.gather(drawn) + ends})
    texts = frame.group_by("review", maintain_order=True).agg(pl.col("word").str.join(" "))["word"]
    pl.DataFrame({"rating": ratings, "text": texts}).write_csv(path)


def write_terms(path):
    import numpy as np

    chance = np.random.default_rng(0)
    terms = zip(chance.zipf(1.3, TERMS) % 10**9, made_up_words(chance, TERMS, 6, 14), strict=True)
    path.write_text("".join(f"{weight}\t{term}\n" for weight, term in terms))


def reviews(inputs):
    return inputs.generated("reviews.csv", write_reviews)


def terms(inputs):
    return inputs.generated("terms.txt", write_terms)


def corpus_of(path):
    from whyso.reading.request import Request
    from whyso.text.reading import open_corpus

    return open_corpus(Request.of([str(path)]))[0]


def listed(inputs):
    import csv

    with reviews(inputs).open() as file:
        ratings, texts = zip(*[*csv.reader(file)][1:], strict=True)
    return [*texts], [*ratings]


def our_ngrams(inputs):
    from whyso.text.encoding import encode
    from whyso.text.ngrams import count_ngrams

    texts = corpus_of(reviews(inputs)).texts

    def work():
        counted = count_ngrams(encode(texts), 3, 20)
        return sum(each.unique for each in counted), sum(each.total for each in counted)

    return work


def vectorizer_ngrams(inputs):
    from sklearn.feature_extraction.text import CountVectorizer

    texts, _ = listed(inputs)

    def work():
        counts = CountVectorizer(ngram_range=(1, 3), token_pattern=TOKEN).fit_transform(texts)
        return counts.shape[1], int(counts.sum())

    return work


def counter_ngrams(inputs):
    import re

    texts, _ = listed(inputs)

    def work():
        singles, pairs, triples = counters = Counter(), Counter(), Counter()
        for words in map(re.compile(TOKEN).findall, map(str.lower, texts)):
            singles.update(words)
            pairs.update(zip(words, words[1:]))  # noqa: B905, RUF007
            triples.update(zip(words, words[1:], words[2:]))  # noqa: B905
        for each in counters:
            each.most_common(20)
        return sum(map(len, counters)), sum(each.total() for each in counters)

    return work


def our_completions(inputs):
    from whyso.text.completion import completions

    corpus = corpus_of(terms(inputs))
    return lambda: [completions(corpus, prefix, TOP) for prefix in PREFIXES]


def sqlite_completions(inputs):
    import sqlite3

    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE terms (weight INTEGER, term TEXT)")
    rows = (line.split("\t") for line in terms(inputs).read_text().splitlines())
    database.executemany("INSERT INTO terms VALUES (?, ?)", rows)
    database.execute("CREATE INDEX covering ON terms (term, weight)")
    query = (
        f"SELECT term, weight FROM terms WHERE term >= ? AND term < ? ORDER BY weight DESC, term LIMIT {TOP}"
    )
    return lambda: [database.execute(query, (each, chr(ord(each) + 1))).fetchall() for each in PREFIXES]


def our_bayes(inputs):
    from dataclasses import replace

    import numpy as np

    from whyso.text.methods import TextParams
    from whyso.text.sentiment import train

    loaded = corpus_of(reviews(inputs))
    held = np.arange(len(loaded)) % 5 == 4

    def work():
        corpus = replace(loaded)  # its words are split anew
        trained = train(corpus, TextParams("bayes", "laplace"), rows=~held)
        guessed = trained.probabilities(corpus.words.select(held)).argmax(1)
        return int((guessed == corpus.ratings.codes[held]).sum())

    return work


def pipeline_bayes(inputs):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    texts, ratings = listed(inputs)
    training = [[each for i, each in enumerate(column) if i % 5 != 4] for column in (texts, ratings)]

    def work():
        pipeline = make_pipeline(CountVectorizer(token_pattern=TOKEN), MultinomialNB()).fit(*training)
        return int((pipeline.predict(texts[4::5]) == ratings[4::5]).sum())

    return work


LABEL_WITH_PANDAS = """
import pickle, sys, pandas
pipeline, frame = pickle.load(open(sys.argv[1], "rb")), pandas.read_csv(sys.argv[2])
probabilities = pipeline.predict_proba(frame["text"]).round(6)
frame["prediction"] = pipeline.classes_[probabilities.argmax(1)]
frame["probability"] = probabilities.max(1)
frame[[f"p_{each}" for each in pipeline.classes_]] = probabilities
frame.to_csv(sys.stdout, index=False)
"""


def labels_printed(*command):
    import polars as pl

    return pl.read_csv(output_of(*command).encode(), columns="prediction").to_series().to_numpy()


def our_labelling(inputs):
    from whyso.text.methods import TextParams
    from whyso.text.model_file import dumps
    from whyso.text.sentiment import train

    model = inputs.scratch / "text-model.json"
    model.write_text(dumps(train(corpus_of(reviews(inputs)), TextParams("bayes", "laplace"))))
    return lambda: labels_printed(*WHYSO, "predict", model, reviews(inputs))


def pipeline_labelling(inputs):
    import pickle

    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(CountVectorizer(token_pattern=TOKEN), MultinomialNB()).fit(*listed(inputs))
    (model := inputs.scratch / "pipeline.pickle").write_bytes(pickle.dumps(pipeline))
    return lambda: labels_printed(sys.executable, "-c", LABEL_WITH_PANDAS, model, reviews(inputs))


case = partial(Case, same=lambda ours, theirs: ours == theirs, prepare=reviews)
COUNTING = "1- to 3-gram counts, 150k reviews"
COMPLETING = "Top 10 completions of each of 26 letters, 1M terms"
CASES = [
    case(COUNTING, "CountVectorizer", 15, our_ngrams, vectorizer_ngrams),
    case(COUNTING, "collections.Counter", 6, our_ngrams, counter_ngrams),
    case(COMPLETING, "SQLite, covering index", 20, our_completions, sqlite_completions, prepare=terms),
    case("bayes, train and predict, 150k reviews", "scikit-learn pipeline", 3, our_bayes, pipeline_bayes),
    case(
        "`whyso predict`, 150k reviews to CSV, whole process",
        "pandas and a pickled pipeline",
        2,
        our_labelling,
        pipeline_labelling,
        same=lambda ours, theirs: (ours == theirs).mean() > 0.9999,  # its rounding may break a tie otherwise
    ),
]
