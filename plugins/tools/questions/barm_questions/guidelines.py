"""What each answer means. Moreau, Yvon and Cappé used the loose rules on one corpus, then the strict on another."""

GUIDELINES = {
    "strict": {
        "match": "Exactly the same thing, at least in this data. Nearly the same is no match.",
        "non-match": "Different things.",
        "uncertain": "You cannot tell. Or they are not the same but closely tied, as a body and one of its councils.",
        "discard": "A record that is garbled, or names nothing. It is not asked about again, but stays in the result.",
    },
    "loose": {
        "match": "Plainly or most likely the same, even if one is cut short, has extra words or stands for the other.",
        "non-match": "Both are well formed, and beyond doubt different.",
        "uncertain": "All else: one is incomplete or unrecognisable, or the link is doubtful.",
    },
}
