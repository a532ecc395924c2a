"""Put books in order by the damage to their blocks.

`examine` finds each block's marks, and `decided` puts people's word in their place.
`order` keeps those that were seen independently and are not repairs,
and orders the editions by them. The `result` has a `figure`.
"""
