import stripe

stripe.Charge.create(amount=1100, currency="usd")
