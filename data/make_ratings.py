"""Writes the ratings samples: `python data/make_ratings.py`. The books are real; the readers are made up."""

import random
from pathlib import Path

FOLDER = Path(__file__).with_name("ratings")
SHELVES = {
    "fantasy": """J. R. R. Tolkien,The Hobbit
        J. R. R. Tolkien,The Lord of the Rings
        Ursula K. Le Guin,A Wizard of Earthsea
        Philip Pullman,Northern Lights
        George R. R. Martin,A Game of Thrones
        Terry Pratchett,Mort
        Patrick Rothfuss,The Name of the Wind
        Diana Wynne Jones,Howl's Moving Castle
        Richard Adams,Watership Down
        Madeline Miller,Circe""",
    "science fiction": """Frank Herbert,Dune
        Isaac Asimov,Foundation
        William Gibson,Neuromancer
        Andy Weir,The Martian
        Liu Cixin,The Three-Body Problem
        Aldous Huxley,Brave New World
        Ray Bradbury,Fahrenheit 451
        Stanisław Lem,Solaris
        Octavia E. Butler,Kindred
        H. G. Wells,The Time Machine""",
    "classics": """Jane Austen,Emma
        Jane Austen,Pride and Prejudice
        Charlotte Brontë,Jane Eyre
        Emily Brontë,Wuthering Heights
        George Eliot,Middlemarch
        Charles Dickens,Great Expectations
        Leo Tolstoy,Anna Karenina
        Louisa May Alcott,Little Women
        Gustave Flaubert,Madame Bovary
        Mary Shelley,Frankenstein""",
    "crime": """Gillian Flynn,Gone Girl
        Agatha Christie,Death on the Nile
        Agatha Christie,And Then There Were None
        Raymond Chandler,The Big Sleep
        Daphne du Maurier,Rebecca
        Dashiell Hammett,The Maltese Falcon
        Umberto Eco,The Name of the Rose
        Truman Capote,In Cold Blood
        Arthur Conan Doyle,A Study in Scarlet
        Patricia Highsmith,Strangers on a Train""",
    "modern": """Toni Morrison,Beloved
        Chinua Achebe,Things Fall Apart
        Kazuo Ishiguro,Never Let Me Go
        Khaled Hosseini,The Kite Runner
        Yann Martel,Life of Pi
        Salman Rushdie,Midnight's Children
        Haruki Murakami,Norwegian Wood
        Zadie Smith,White Teeth
        Min Jin Lee,Pachinko
        Ian McEwan,Atonement""",
    "fact": """Yuval Noah Harari,Sapiens
        Carl Sagan,Cosmos
        Stephen Hawking,A Brief History of Time
        Richard Dawkins,The Selfish Gene
        Rachel Carson,Silent Spring
        Tara Westover,Educated
        Jon Krakauer,Into Thin Air
        Dava Sobel,Longitude
        Margot Lee Shetterly,Hidden Figures
        Hans Rosling,Factfulness""",
}
READERS = """Ada Bashir Carmen Dmitri Elif Farah Goran Hana Idris Jun Kofi Leila Mateo Nia Oskar Priya Quentin
    Rosa Sanjay Tove Umar Vera Wen Ximena Yusuf Zoe Amara Bruno Chiara Dev Esme Felix Greta Hugo Ines Jamal
    Keiko Liam Mina Noor Olga Pablo Rania Soren Tariq Uma Viktor Willa Yara Zane Anil Bea Cyrus Dalia Emeka
    Freya Gita Hamid Ivy Jonas Kira Luca Maya Nils Omar Petra Ravi Sana Theo Ulla Vik Wanda Yuki Zara Arlo
    Bianca Chen Dara Enzo Fatima Gus Hilda Ivan Jade Kenji Lena Malik Nora Otto Paz Rhea Sami Tess Ugo Vivian
    Wim Yosef Zuri Alba Boris"""
FOUR = "reader,b1,b2,b3\nRabia,5,3,-5\nSuelyn,1,5,-3\nBob,5,-3,5\nKalid,1,3,0\n"


def files() -> dict[str, str]:
    """Each reader loves one shelf, likes the one beside it and has no time for the one opposite."""
    draw = random.Random(7).random  # the one method whose stream Python keeps between versions
    shelves = [[book.strip() for book in shelf.split("\n")] for shelf in SHELVES.values()]
    books = [(shelf, place) for place in range(10) for shelf in range(len(shelves))]
    quality = {book: draw() - 0.5 for book in books}
    lines = []
    for number, reader in enumerate(READERS.split()):
        home = int(draw() * len(shelves)) if number else 0
        taste = {home: 1.0, home ^ 1: 0.45, (home + 3) % len(shelves): -0.7}
        appetite, ratings = 0.7 + 0.5 * draw(), []
        for shelf, place in books:
            liking = taste.get(shelf, -0.05)
            read = draw() < appetite * (0.2 + 0.55 * max(liking, 0)) * (1.25 - 0.06 * place)
            feeling = liking + 0.5 * quality[shelf, place] + 0.7 * (draw() - draw())
            rating = (-5, -3, 1, 3, 5)[sum(feeling > cut for cut in (-0.75, -0.25, 0.25, 0.75))]
            ratings.append(rating if read else 0)
        lines += [reader, " ".join(map(str, ratings))]
    return {
        "books.txt": "".join(shelves[shelf][place] + "\n" for shelf, place in books),
        "book-club.txt": "".join(line + "\n" for line in lines),
        "four-readers.csv": FOUR,
    }


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
