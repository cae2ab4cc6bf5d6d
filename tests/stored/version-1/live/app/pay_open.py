import stripe

stripe.Charge.create(amount=5500, currency="usd")
