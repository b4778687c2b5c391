"""The 58 measures, in the families of Moreau, Yvon and Cappé's section 2.2."""

CONTEXT = "context"
FAMILIES = {
    "bag of words": (
        *(f"word_{name}" for name in ("tfidf", "jaccard", "dice", "cosine", "overlap", "matching", "block")),
        *("word_euclidean", "word_idf_jaccard", "shared_word_count", "fellegi_sunter"),
        *("jensen_shannon", "jensen_shannon_dirichlet", "jensen_shannon_jelinek_mercer"),
    ),
    "sequence": (
        *("levenshtein", "levenshtein_distance", "optimal_string_alignment", "damerau_levenshtein"),
        *("jaro", "jaro_winkler", "needleman_wunsch", "affine_gap", "smith_waterman", "smith_waterman_lenient"),
        *("gotoh", "longest_common_subsequence", "longest_common_substring", "ratcliff_obershelp"),
        *("common_prefix", "common_suffix"),
    ),
    "n-grams": (
        *(
            f"{n}gram_{name}"
            for n in ("tri", "bi", "uni")
            for name in ("tfidf", "jaccard", "dice", "overlap", "cosine")
        ),
        *("trigram_block", "bag_distance"),
    ),
    "combination": (
        *(f"soft_tfidf_{inner}" for inner in ("jaro_winkler", "jaro", "levenshtein")),
        *(f"monge_elkan_{inner}" for inner in ("levenshtein", "jaro", "jaro_winkler", "gotoh")),
        "generalised_jaccard",
    ),
    CONTEXT: ("context_3", "context_10", "context_25"),
}
FAMILY = {name: family for family, names in FAMILIES.items() for name in names}

# The paper does not name its four. These are one of each family that reads the strings.
GOOD = "word_tfidf", "jaro_winkler", "trigram_tfidf", "soft_tfidf_jaro_winkler"
