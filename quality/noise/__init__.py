"""Label-noise detection, and applying a review of the suspects."""
