import stripe

stripe.Charge.create(amount=2200, currency="usd")
