"""How any table is understood: answer where one reading fits, and else ask.

`columns` profiles the table. Rules, here and in each kind's `rules/`, propose readings and change nothing.
`decision` takes one or asks, and `trial` tries what a refusal offers.
"""
