"""Does a rewrite say more, or less, than is known?"""
