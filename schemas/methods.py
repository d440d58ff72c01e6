"""Groups of `Example.method` values. The values are stored in corpora."""

REPLACE_METHOD = "replace"
GENERATE_METHOD, REWRITE_METHOD, PARAPHRASE_METHOD = "generate", "rewrite", "paraphrase"
CORRECTED_METHOD = "corrected"  # A derived example whose labels the user edited in the corpus.
USER_METHODS = frozenset({None, CORRECTED_METHOD})
SEED_METHODS = frozenset({None, "seed"})
NOISY_METHODS = frozenset({"recombine", "distract", "noise"})  # Their labels hold, but they may read badly.
AUGMENTER_METHODS = frozenset({"seed", REPLACE_METHOD, *NOISY_METHODS})
GENERATOR_METHODS = frozenset({GENERATE_METHOD, REWRITE_METHOD})
