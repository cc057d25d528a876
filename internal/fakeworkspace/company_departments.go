package fakeworkspace

import "golang.org/x/text/language"

// busiest is the most conversations that a department has.
const busiest = 56

var departments = []*department{
	&revenue, &salesAmericas, &salesEurope, &supplyChain, &support, &marketing,
	&procurement, &peopleAnalytics, &treasury, &legacyStores, &forecastSandbox, &pricingSandbox,
}

var (
	regions    = []string{"North America", "DACH", "UK and Ireland", "Nordics", "Southern Europe", "Japan", "Australia"}
	categories = []string{"Tents", "Backpacks", "Footwear", "Outerwear", "Sleeping bags", "Climbing gear", "Cookware", "Lighting"}
	channels   = []string{"Web shop", "Own stores", "Wholesale", "Marketplaces", "Outlet"}
	warehouses = []string{"Reno", "Columbus", "Venlo", "Leipzig", "Osaka", "Melbourne"}
	functions  = []string{"Retail", "Warehouse", "Customer care", "Engineering", "Sales", "Finance", "Design"}
	suppliers  = []string{
		"Fjellvev Textiles", "Kestrel Alloys", "Danube Zips", "Hoa Binh Stitching", "Pinewick Packaging",
		"Orrin Down", "Sole Forge", "Lumen Cell", "Tarn Coatings", "Bracken Cordage", "Marlow Foam", "Ibex Buckles",
	}
)

var revenue = department{
	title: "Revenue and Margin", description: "Booked revenue, margin and discounts for the finance team.",
	instructions:  "Revenue means net revenue in US dollars, after discounts and returns.\nThe fiscal year is the calendar year.",
	conversations: busiest, sellsBrands: true, scripts: []Exchange{vagueRevenueQuestion, missingForecastTable},
	topics: []topic{{
		table: "finance.gold.order_lines", dateColumn: "booked_on", filter: "NOT is_intercompany",
		dimension: "region", labels: regions,
		measure: "net_revenue", expression: "SUM(amount_usd - discount_usd - returns_usd)", unit: dollars, low: 6e5, high: 9e6,
		questions: []string{
			"What was net revenue by region ${period}?", "What was our net revenue by region ${period}?",
			"net revenue per region ${period}", "Which region brought in the most revenue ${period}?",
		},
		translations: []translation{
			{language.German, "Wie hoch war der Nettoumsatz pro Region im letzten Monat?"},
			{language.Japanese, "先月の地域別の純売上を教えてください"},
		},
	}, {
		table: "finance.gold.order_lines", dateColumn: "booked_on", filter: "NOT is_intercompany",
		dimension: "category", labels: categories,
		measure: "gross_margin", expression: "ROUND(100 * SUM(amount_usd - cost_usd) / SUM(amount_usd), 1)", unit: percent, low: 26, high: 61,
		questions:    []string{"What was gross margin by category ${period}?", "Which product categories were most profitable ${period}?"},
		translations: []translation{{language.French, "Quelle était la marge brute par catégorie le mois dernier ?"}},
	}, {
		table: "finance.gold.order_lines", dateColumn: "booked_on", filter: "discount_reason <> 'staff'",
		dimension: "channel", labels: channels,
		measure: "discount_spend", expression: "SUM(discount_usd)", unit: dollars, low: 4e4, high: 8e5,
		questions: []string{"How much did we give away in discounts per channel ${period}?", "Discounts by channel ${period}"},
	}, {
		table: "finance.gold.returns", dateColumn: "received_on", filter: "status = 'refunded'",
		dimension: "category", labels: categories,
		measure: "refund_value", expression: "SUM(refund_usd)", unit: dollars, low: 9e3, high: 3e5,
		questions: []string{"What did returns cost us per category ${period}?", "Which category had the most refunds ${period}?"},
	}},
}

var salesAmericas = department{
	title: "Sales Pipeline", description: "Wholesale opportunities in the Americas.",
	instructions:  "Win rate is won over closed opportunities.\nLeave out renewals unless they are asked for.",
	conversations: 36, sellsBrands: true, scripts: []Exchange{winRateDefinition},
	topics: []topic{{
		table: "sales.americas.opportunities", dateColumn: "created_on", filter: "NOT is_renewal",
		dimension: "stage", labels: []string{"Prospecting", "Qualified", "Samples sent", "Proposal", "Negotiation"},
		measure: "pipeline_value", expression: "SUM(amount_usd)", unit: dollars, low: 2e5, high: 4e6,
		questions:    []string{"How much pipeline did we create by stage ${period}?", "pipeline by stage ${period}"},
		translations: []translation{{language.Spanish, "¿Qué pipeline creamos por etapa el mes pasado?"}},
	}, {
		table: "sales.americas.opportunities", dateColumn: "closed_on", filter: "NOT is_renewal",
		dimension: "territory", labels: []string{"Pacific Northwest", "Rockies", "New England", "Great Lakes", "Canada", "Mexico"},
		measure: "win_rate", expression: "ROUND(100 * AVG(is_won::INT), 1)", unit: percent, low: 14, high: 46,
		questions: []string{"What was our win rate by territory ${period}?", "Which territory closed best ${period}?"},
	}, {
		table: "sales.americas.opportunities", dateColumn: "closed_on", filter: "NOT is_won",
		dimension: "loss_reason", labels: []string{"Price", "Lead time", "Went with a competitor", "No budget", "Minimum order size"},
		measure: "lost_deal_count", expression: "COUNT(*)", unit: count, low: 25, high: 190,
		questions: []string{"Why did we lose deals ${period}?", "Top loss reasons ${period}"},
	}},
}

var salesEurope = department{
	title: "Sales Pipeline", description: "Wholesale opportunities in Europe.",
	instructions:  "Report amounts in US dollars at the month's closing rate.\nAnswer in the language of the question.",
	conversations: 22, sellsBrands: true,
	topics: []topic{{
		table: "sales.europe.opportunities", dateColumn: "closed_on", filter: "is_won",
		dimension: "country", labels: []string{"Germany", "France", "Austria", "Switzerland", "Spain", "Sweden", "Italy", "Poland"},
		measure: "booked_value", expression: "SUM(amount_usd)", unit: dollars, low: 7e4, high: 2e6,
		questions: []string{"What were bookings by country ${period}?", "Which country booked the most ${period}?"},
		translations: []translation{
			{language.German, "Wie hoch war der Auftragseingang je Land im letzten Monat?"},
			{language.French, "Quel pays a le plus vendu le mois dernier ?"},
			{language.Spanish, "¿Qué país cerró más ventas el mes pasado?"},
		},
	}, {
		table: "sales.europe.opportunities", dateColumn: "closed_on", filter: "is_won",
		dimension: "segment", labels: []string{"Specialist shops", "Sports chains", "Department stores", "Online retailers"},
		measure: "sales_cycle_in_days", expression: "ROUND(AVG(DATEDIFF(closed_on, created_on)), 1)", unit: average, low: 18, high: 110,
		questions:    []string{"How long did deals take to close by segment ${period}?", "Average sales cycle per segment ${period}"},
		translations: []translation{{language.German, "Wie viele Tage dauerte ein Abschluss je Segment im letzten Monat?"}},
	}},
}

var supplyChain = department{
	title: "Supply Chain", description: "Shipments, stock and supplier lead times.",
	instructions:  "A shipment is on time if it arrives by the promised day.\nLeave out transfers between our own warehouses.",
	conversations: 42, sellsBrands: true, scripts: []Exchange{lowStockList},
	topics: []topic{{
		table: "supply.gold.shipments", dateColumn: "delivered_on", filter: "NOT is_transfer",
		dimension: "warehouse", labels: warehouses,
		measure: "on_time_rate", expression: "ROUND(100 * AVG((delivered_on <= promised_on)::INT), 1)", unit: percent, low: 68, high: 98,
		questions: []string{
			"What was on-time delivery by warehouse ${period}?", "on time delivery by warehouse ${period}",
			"Which warehouse shipped most reliably ${period}?",
		},
		translations: []translation{{language.Japanese, "先月の倉庫別の納期遵守率は？"}},
	}, {
		table: "supply.gold.purchase_orders", dateColumn: "received_on", filter: "status = 'received'",
		dimension: "supplier", labels: suppliers,
		measure: "lead_time_in_days", expression: "ROUND(AVG(DATEDIFF(received_on, ordered_on)), 1)", unit: average, low: 11, high: 84,
		questions: []string{"Which suppliers had the longest lead times ${period}?", "Average lead time per supplier ${period}"},
	}, {
		table: "supply.gold.shipments", dateColumn: "shipped_on", filter: "NOT is_transfer",
		dimension: "mode", labels: []string{"Ocean", "Air", "Rail", "Truck", "Parcel"},
		measure: "freight_cost", expression: "SUM(freight_usd)", unit: dollars, low: 3e4, high: 9e5,
		questions: []string{"What did we spend on freight by mode ${period}?", "Break down freight cost ${period}"},
	}},
}

var support = department{
	title: "Customer Support", description: "Tickets, response times and satisfaction.",
	instructions:  "Leave out spam and merged tickets.\nSatisfaction is the survey's score from one to five.",
	conversations: 38, sellsBrands: true, scripts: []Exchange{customerContacts},
	topics: []topic{{
		table: "support.gold.tickets", dateColumn: "opened_on", filter: "NOT is_spam AND merged_into IS NULL",
		dimension: "reason", labels: []string{"Late delivery", "Sizing", "Return label", "Warranty claim", "Payment", "Damaged item", "Account access"},
		measure: "ticket_volume", expression: "COUNT(*)", unit: count, low: 180, high: 5200,
		questions: []string{
			"What did customers contact us about ${period}?", "Ticket volume by reason ${period}",
			"What were the top contact reasons ${period}?",
		},
		translations: []translation{{language.Spanish, "¿Cuántos tickets recibimos por motivo el mes pasado?"}},
	}, {
		table: "support.gold.tickets", dateColumn: "opened_on", filter: "NOT is_spam",
		dimension: "channel", labels: []string{"Email", "Web form", "Social media", "Marketplace inbox"},
		measure: "response_time_in_hours", expression: "ROUND(AVG(first_response_minutes) / 60, 1)", unit: average, low: 1.5, high: 26,
		questions: []string{"How long did customers wait for a first reply ${period}?", "First response time by channel ${period}"},
	}, {
		table: "support.gold.surveys", dateColumn: "answered_on", filter: "is_complete",
		dimension: "team", labels: []string{"Dublin", "Denver", "Lisbon", "Manila", "Sapporo"},
		measure: "satisfaction_score", expression: "ROUND(AVG(score), 1)", unit: average, low: 3.2, high: 4.9,
		questions: []string{"What was CSAT by team ${period}?", "Which team had the happiest customers ${period}?"},
	}},
}

var marketing = department{
	title: "Marketing Performance", description: "Campaign spend, traffic and conversion.",
	instructions:  "Attribute an order to its last click.\nLeave out bot sessions.",
	conversations: 22, sellsBrands: true,
	topics: []topic{{
		table: "marketing.gold.sessions", dateColumn: "session_date", filter: "NOT is_bot",
		dimension: "source", labels: []string{"Organic search", "Paid search", "Newsletter", "Paid social", "Affiliates", "Direct"},
		measure: "conversion_rate", expression: "ROUND(100 * AVG(has_order::INT), 1)", unit: percent, low: 0.9, high: 7.5,
		questions:    []string{"What was the conversion rate by traffic source ${period}?", "Which source converted best ${period}?"},
		translations: []translation{{language.French, "Quel était le taux de conversion par source le mois dernier ?"}},
	}, {
		table: "marketing.gold.campaign_costs", dateColumn: "spend_date", filter: "status <> 'draft'",
		dimension: "campaign", labels: []string{"First Snow", "Trail Days", "Repair, don't replace", "Members' Week", "Family Camping"},
		measure: "ad_spend", expression: "SUM(cost_usd)", unit: dollars, low: 1.5e4, high: 4e5,
		questions: []string{"How much did each campaign spend ${period}?", "ad spend by campaign ${period}"},
	}},
}

var procurement = department{
	title: "Procurement Spend", description: "What we buy, from whom, and under which contract.",
	instructions:  "Spend means approved invoices, without tax.",
	conversations: 20, condition: patchy,
	topics: []topic{{
		table: "finance.gold.supplier_invoices", dateColumn: "invoiced_on", filter: "status = 'approved'",
		dimension: "supplier", labels: suppliers,
		measure: "spend", expression: "SUM(net_usd)", unit: dollars, low: 2e4, high: 1.6e6,
		questions: []string{"Who were our biggest suppliers by spend ${period}?", "Spend per supplier ${period}"},
	}, {
		table: "finance.gold.supplier_invoices", dateColumn: "invoiced_on", filter: "status = 'approved'",
		dimension: "department", labels: functions,
		measure: "off_contract_share", expression: "ROUND(100 * AVG((contract_id IS NULL)::INT), 1)", unit: percent, low: 3, high: 38,
		questions: []string{"Which departments bought off contract ${period}?", "Share of invoices without a contract ${period}"},
	}},
}

var peopleAnalytics = department{
	title: "People Analytics", description: "Hiring and attrition for HR partners.",
	instructions:  "Never show a group of fewer than five people.",
	conversations: 16, condition: allPrivate,
	topics: []topic{{
		table: "hr.gold.headcount", dateColumn: "snapshot_date", filter: "contract_type = 'permanent'",
		dimension: "department", labels: functions,
		measure: "attrition_rate", expression: "ROUND(100 * AVG(has_left::INT), 1)", unit: percent, low: 1.5, high: 17,
		questions: []string{"What was attrition by department ${period}?", "Where did we lose the most people ${period}?"},
	}, {
		table: "hr.gold.requisitions", dateColumn: "filled_on", filter: "NOT is_internal_move",
		dimension: "department", labels: functions,
		measure: "time_to_hire_in_days", expression: "ROUND(AVG(DATEDIFF(filled_on, opened_on)), 1)", unit: average, low: 14, high: 80,
		questions: []string{"How long did it take to fill a role ${period}?", "Time to hire per department ${period}"},
	}},
}

var treasury = department{
	title: "Treasury", description: "Cash flow and currency exposure.",
	instructions:  "Convert to US dollars at the day's closing rate.",
	conversations: 10, condition: unmanaged,
	topics: []topic{{
		table: "finance.treasury.cash_movements", dateColumn: "value_date", filter: "direction = 'in'",
		dimension: "currency", labels: []string{"USD", "EUR", "GBP", "JPY", "CHF", "AUD"},
		measure: "cash_inflow", expression: "SUM(amount_usd)", unit: dollars, low: 3e5, high: 1.1e7,
		questions: []string{"How much cash came in per currency ${period}?", "Collections by currency ${period}"},
	}},
}

var legacyStores = department{
	title: "Store Operations (legacy)", description: "Footfall from the old door counters, which are being retired.",
	instructions:  "Leave out days on which a store was closed.",
	conversations: 7, condition: idle,
	topics: []topic{{
		table: "retail.legacy.door_counts", dateColumn: "count_date", filter: "was_open",
		dimension: "store", labels: []string{"Seattle", "Boulder", "Munich", "Innsbruck", "Oslo", "Nagano"},
		measure: "footfall", expression: "SUM(visitors)", unit: count, low: 6e3, high: 5e4,
		questions: []string{"How many visitors did each store have ${period}?", "Busiest stores ${period}"},
	}},
}

var forecastSandbox = department{
	title: "sandbox-demand-forecast", description: "Trying out the new forecast tables.",
	conversations: 5, instructions: "Use the latest model run.",
	topics: []topic{{
		table: "dev.scratch.forecast_backtest", dateColumn: "target_date", filter: "is_latest_run",
		dimension: "category", labels: categories,
		measure: "forecast_error", expression: "ROUND(100 * AVG(ABS(forecast - actual) / actual), 1)", unit: percent, low: 6, high: 44,
		questions: []string{"forecast error by category ${period}", "test: how far off was the forecast ${period}"},
	}},
}

var pricingSandbox = department{
	title: "sandbox-pricing", description: "Price experiments. Not for reporting.",
	conversations: 4, instructions: "Leave out the warm-up days of an experiment.",
	topics: []topic{{
		table: "dev.scratch.price_tests", dateColumn: "order_date", filter: "NOT is_warm_up",
		dimension: "variant", labels: []string{"Control", "Round prices", "Free shipping", "Bundle"},
		measure: "order_volume", expression: "COUNT(DISTINCT order_id)", unit: count, low: 700, high: 2600,
		questions: []string{"orders per variant ${period}", "which variant won ${period}?"},
	}},
}
