import stripe

stripe.Charge.create(amount=4400, currency="usd")
