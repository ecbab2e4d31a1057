from whyso.data.make_text import FOLDER, course_reviews, sentences


def test_the_committed_sample_is_what_the_script_writes():
    assert (FOLDER / "course-reviews.csv").read_bytes() == course_reviews().encode()


def test_it_has_at_least_600_different_sentences():
    written = [each for some in sentences().values() for each in some]
    assert len(set(written)) == len(written) >= 600
