"""The word model of Garrette, Dyer, Baldridge and Smith (2015)."""
