"""Who a tree favours."""
