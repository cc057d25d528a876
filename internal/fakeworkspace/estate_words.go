package fakeworkspace

var (
	estateDomains = []string{
		"finance", "sales", "logistics", "marketing", "support", "retail", "manufacturing", "procurement",
		"payments", "insurance", "energy", "workforce", "product", "risk", "fleet", "wholesale",
	}
	estateTables = []string{
		"orders", "invoices", "shipments", "contracts", "claims", "tickets", "subscriptions", "transactions",
		"bookings", "returns", "deliveries", "quotes", "ledger_entries", "work_orders", "campaigns", "renewals",
	}
	estateDimensions = []string{
		"region", "customer", "product", "supplier", "store", "warehouse", "channel", "brand", "carrier", "plant",
		"territory", "partner", "depot", "campaign", "cost_center", "segment", "category", "route", "branch", "team",
	}
	estateMeasures = []struct {
		name, expression string
		unit             unit
		low, high        float64
	}{
		{"revenue", "SUM(amount)", dollars, 2e4, 9e6},
		{"net_revenue", "SUM(amount - discount)", dollars, 2e4, 8e6},
		{"recurring_revenue", "SUM(monthly_fee)", dollars, 5e3, 2e6},
		{"gross_profit", "SUM(amount - cost)", dollars, 4e3, 3e6},
		{"freight_cost", "SUM(freight_charge)", dollars, 900, 4e5},
		{"refund_value", "SUM(refund_amount)", dollars, 300, 9e4},
		{"overdue_balance", "SUM(amount - paid)", dollars, 1e3, 7e5},
		{"warranty_expense", "SUM(warranty_cost)", dollars, 500, 2e5},
		{"order_volume", "COUNT(DISTINCT order_id)", count, 40, 9e4},
		{"unit_sales", "SUM(quantity)", count, 200, 8e5},
		{"backlog", "COUNT_IF(state = 'open')", count, 10, 6e3},
		{"complaint_volume", "COUNT_IF(is_complaint)", count, 5, 2e3},
		{"margin", "100 * SUM(amount - cost) / SUM(amount)", percent, 8, 62},
		{"churn_rate", "100 * AVG(churned::INT)", percent, 0.6, 14},
		{"conversion_rate", "100 * AVG(converted::INT)", percent, 1, 28},
		{"defect_rate", "100 * SUM(defects) / SUM(quantity)", percent, 0.3, 7},
		{"utilization", "100 * SUM(used) / SUM(capacity)", percent, 35, 97},
		{"lead_time", "AVG(DATEDIFF(closed_on, opened_on))", average, 2, 45},
		{"satisfaction_score", "AVG(survey_score)", average, 2.8, 4.9},
		{"basket_size", "AVG(quantity)", average, 1.4, 18},
	}
	// An account's name follows each of these.
	estateQuestions = []string{
		"What was ${measure} by ${dimension} ${period} for ",
		"Show ${measure} per ${dimension} ${period}, only for ",
		"Which ${dimension} had the highest ${measure} ${period} at ",
		"Rank each ${dimension} by ${measure} ${period} within ",
		"Can you break down ${measure} by ${dimension} ${period} for ",
		"Compare ${measure} ${period} across every ${dimension} of ",
		"${measure} by ${dimension} ${period}, account ",
		"I need ${measure} ${period} split by ${dimension} for ",
		"How did each ${dimension} do on ${measure} ${period} at ",
		"List ${measure} ${period} for any ${dimension} serving ",
	}
	// Three of these make a name. All are as long, so no name is part of another.
	nameSyllables = []string{
		"bar", "cel", "dor", "fen", "gal", "hav", "jor", "kes", "lum", "mar", "nov", "pel", "quo", "ril", "sab", "tor",
		"ula", "ven", "wex", "yar", "zan", "ost", "ith", "eld", "bri", "cra", "dun", "fal", "gro", "lis", "mon", "tek",
	}
	givenNames = []string{
		"Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ines", "Jonas", "Kenji", "Leila",
		"Mateo", "Nadia", "Omar", "Priya", "Quinn", "Rosa", "Sven", "Tessa", "Umar", "Vera", "Wanjiru",
	}
	familyNames = []string{
		"Adler", "Bianchi", "Castillo", "Dubois", "Eze", "Fischer", "Gupta", "Haddad", "Ivanova", "Jensen",
		"Kowalski", "Lindqvist", "Moreau", "Nakamura", "Okafor", "Petrov", "Reyes", "Sato", "Tanner",
	}
)
