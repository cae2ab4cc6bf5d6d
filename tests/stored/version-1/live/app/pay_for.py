import stripe

stripe.Charge.create(amount=3300, currency="usd")
