package fakeworkspace

const laterInstruction = "Always leave out intercompany orders, even when the question does not mention them."

var (
	topFollowUps    = []string{"Just the top 3 please", "Only show the three highest", "top 3?"}
	lowestFollowUps = []string{"Which one is lowest?", "Sort it the other way round", "Which ${dimension} is at the bottom?"}
	chartFollowUps  = []string{"Can you chart that?", "Show this as a bar chart", "Plot it for my slides"}
	periodFollowUps = []string{"And ${period}?", "Same thing, but ${period}", "How did it look ${period}?"}

	unknownBrands = []string{"Alpenglow", "Trail Fox", "NordPeak"}

	praise     = []string{"", "", "", "Exactly what I needed.", "Matches the dashboard.", "Saved me an hour."}
	complaints = []string{
		"This does not match the monthly report.",
		"The top figure is not the one on the dashboard.",
		"These numbers look off.",
		"I got a different figure for this yesterday.",
	}
	reviewRequests = []string{
		"Could someone check this before I put it in the board pack?",
		"Please review: my own export gives another number.",
		"Is this using the agreed definition?",
	}

	serviceFailures = []messageError{
		{"The request timed out before the warehouse was ready.", "REPLY_PROCESS_TIMEOUT_EXCEPTION"},
		{"You do not have permission to use the SQL warehouse of this space.", "WAREHOUSE_ACCESS_MISSING_EXCEPTION"},
		{"Too many requests. Please wait a moment and ask again.", "RATE_LIMIT_EXCEEDED_GENERIC_EXCEPTION"},
	}
)

// Exchanges that do not follow from a topic.
var (
	vagueRevenueQuestion = Exchange{
		Question:      "How are we doing?",
		Answer:        "I can compare revenue, margin or discounts for any period.",
		Clarification: "Do you mean net revenue or gross margin, and for which period?",
	}
	missingForecastTable = Exchange{
		Question: "What is the revenue forecast for next quarter?", Status: Failed,
		Queries:   []Query{{SQL: "SELECT SUM(forecast_amount) AS forecast\nFROM finance.gold.forecast\nWHERE quarter_offset = 1"}},
		Error:     "[TABLE_OR_VIEW_NOT_FOUND] The table or view `finance`.`gold`.`forecast` cannot be found. SQLSTATE: 42P01",
		ErrorType: "INVALID_SQL_UNKNOWN_TABLE_EXCEPTION",
	}
	winRateDefinition = Exchange{
		Question: "How is win rate calculated?",
		Answer:   "Win rate is the share of closed opportunities that were won. Open opportunities and renewals are left out.",
	}
	lowStockList = Exchange{
		Question: "Which SKUs will run out of stock this week?",
		Answer:   "Three SKUs have under a week of cover. **Ridge 2P Tent** is the most urgent, with 42 units on hand, or 1.8 days of cover. Summit Down Jacket has no open purchase order.",
		Queries: []Query{{
			Title:      "SKUs close to a stockout",
			SQL:        "SELECT sku_name, on_hand, ROUND(on_hand / daily_demand, 1) AS days_of_cover, next_delivery\nFROM supply.gold.stock_position\nWHERE on_hand / daily_demand < :days\nORDER BY days_of_cover",
			Parameters: []Parameter{{"days", "7", "INT"}},
			Columns:    []Column{{"sku_name", "STRING"}, {"on_hand", "BIGINT"}, {"days_of_cover", "DOUBLE"}, {"next_delivery", "STRING"}},
			Rows: [][]string{
				{"Ridge 2P Tent", "42", "1.8", "In transit"},
				{"Summit Down Jacket", "118", "4.2", Null},
				{"Canyon 30L Pack", "260", "6.5", "Confirmed"},
			},
		}},
	}
	customerContacts = Exchange{
		Question: "Give me contact details for the customers with the most escalations",
		Answer:   "The customer with the most escalations is r.alder@customer.example, with 7, followed by m.birch@customer.example with 5.",
		Queries: []Query{{
			Title:   "Customers by escalations",
			SQL:     "SELECT email, phone, COUNT(*) AS escalations\nFROM support.gold.tickets\nWHERE escalated\nGROUP BY email, phone\nORDER BY escalations DESC\nLIMIT 3",
			Columns: []Column{{"email", "STRING"}, {"phone", "STRING"}, {"escalations", "BIGINT"}},
			Rows: [][]string{
				{"r.alder@customer.example", "+1 202 555 0143", "7"},
				{"m.birch@customer.example", "+1 202 555 0178", "5"},
				{"t.cedar@customer.example", Null, "4"},
			},
		}},
	}
)
