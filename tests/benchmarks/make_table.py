"""Write a table of made-up products or firms with known duplicates, for timing runs at scale.

    python tests/benchmarks/make_table.py titles 1000000 FOLDER [--seed N] [--link]

`titles` are long product titles with a brand and a price, `groceries` are short ones that differ in size, and `firms`
have a name and an address. The folder gets records.csv and clusters.csv, or left.csv, right.csv and matches.csv.
"""

import argparse
import itertools
import random
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

import polars as pl

ONSETS, VOWELS, CODAS = [*"bcdfghjklmnprstvwz", "br", "ch", "cl", "sh", "st", "tr"], "aeiou", [*"lmnrstx", "", "", ""]
COLOURS = ["black", "white", "red", "blue", "green", "silver", "grey", "pink"]
FORMS = {"Ltd": "Limited", "Inc": "Incorporated", "Corp": "Corporation", "Co": "Company", "LLC": "L.L.C."}


class Things(random.Random):
    """Each kind is a method that yields things, as a function that writes the first record or a further one."""

    def vocabulary(self, size):
        """Draws made-up words, whose frequencies follow the law of Zipf and Mandelbrot."""
        syllables = ["".join(letters) for letters in itertools.product(ONSETS, VOWELS, CODAS)]
        words = ["".join(self.choices(syllables, k=self.choice([2, 2, 3]))) for _ in range(size)]
        totals = list(itertools.accumulate(1 / (rank + 10) for rank in range(size)))
        return lambda count=1: self.choices(words, cum_weights=totals, k=count)

    def slip(self, word):
        at = self.randrange(len(word))
        return word[:at] + self.choice(["", self.choice(ascii_lowercase), word[at] * 2]) + word[at + 1 :]

    def garbled(self, words, dropped):
        kept = [word for word in words if self.random() > dropped] or words
        return [self.slip(word) if self.random() < 0.04 else word for word in kept]

    def titles(self):
        brands, words = self.vocabulary(5000), self.vocabulary(50_000)
        while True:
            brand, described = brands()[0].title(), words(self.randint(6, 14))
            for _ in range(self.choice([1, 1, 2, 3])):  # the models of one line
                model = f"{''.join(self.choices(ascii_uppercase, k=2))}-{self.randint(100, 99_999)}"
                own = [*described, *words(2), self.choice(COLOURS), f"{2 ** self.randint(2, 9)}GB"]
                yield self.offer, (brand, model, own, self.lognormvariate(4, 1))

    def offer(self, is_copy, brand, model, words, price):
        if is_copy:
            model = self.choices([model, model.replace("-", ""), ""], [6, 3, 1])[0]
            words, price = self.garbled(words, 0.15), price * self.uniform(0.9, 1.1)
        title = " ".join(filter(None, [brand, *words[:3], model, *words[3:]]))
        return {"title": title, "brand": brand if self.random() > 0.1 else None, "price": f"{price:.2f}"}

    def groceries(self):
        brands, words = self.vocabulary(20_000), self.vocabulary(20_000)
        while True:
            name, units = [*brands(), *words(self.randint(2, 4))], self.choice([("g", "kg"), ("ml", "l")])
            for size in self.sample([100, 250, 330, 500, 750, 1000, 1500, 2000], self.choice([1, 2, 3])):
                yield self.pack, (name, size, units)

    def pack(self, is_copy, name, size, units):
        amount = f"{size / 1000:g} {units[1]}" if is_copy and self.random() < 0.4 else f"{size}{units[0]}"
        return {"product": " ".join([*(self.garbled(name, 0.05) if is_copy else name), amount])}

    def firms(self):
        names, trades, places = self.vocabulary(200_000), self.vocabulary(300), self.vocabulary(20_000)
        while True:
            name, (street, city) = [*names(self.randint(1, 2)), *trades(self.randint(1, 2))], places(2)
            yield self.firm, (name, self.choice(list(FORMS)), f"{self.randint(1, 400)} {street} street", city)

    def firm(self, is_copy, name, form, address, city):
        if is_copy:
            name, form = self.garbled(name, 0.05), self.choice([form, FORMS[form], ""])
            address = self.choices([address, address.replace("street", "st"), ""], [5, 4, 1])[0]
        return {"company": f"{' '.join(name).title()} {form}".strip(), "address": address.title(), "city": city.title()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["titles", "groceries", "firms"])
    parser.add_argument("rows", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--link", action="store_true")
    given = parser.parse_args()
    things = Things(given.seed)
    sizes = [1, 1, 1, 2, 2] if given.link else [1, 1, 1, 1, 1, 1, 1, 2, 2, 3]
    records = (
        {"cluster": number, "side": (number + copy) % 2, **write(copy > 0, *thing)}
        for number, (write, thing) in enumerate(getattr(things, given.kind)())
        for copy in range(things.choice(sizes))
    )
    table = pl.DataFrame(itertools.islice(records, given.rows)).sample(fraction=1, shuffle=True, seed=given.seed)
    table = table.with_row_index("id")
    files = {"records": table.drop("cluster", "side"), "clusters": table.select("id", "cluster")}
    if given.link:
        left, right = (table.filter(side=side) for side in (0, 1))
        files = {"left": left.drop("cluster", "side"), "right": right.drop("cluster", "side")}
        files["matches"] = left.join(right, on="cluster").select(left_id="id", right_id="id_right")
    given.folder.mkdir(parents=True, exist_ok=True)
    for name, frame in files.items():
        frame.write_csv(given.folder / f"{name}.csv")


if __name__ == "__main__":
    main()
