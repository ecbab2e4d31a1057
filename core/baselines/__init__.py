"""The learners that a tree is measured against: the textbook's simple ones, and scikit-learn's."""
