package fakeworkspace

import "golang.org/x/text/language"

// Every answer quotes ${firstValue}, which is where a planted slip shows.
const (
	singleRowAnswer  = "${Measure} was **${firstValue}** ${period}, for ${first}. No other ${dimension} had any rows in that period, so there is nothing to rank it against."
	lowestAnswer     = "**${first}** had the lowest ${measure} ${period}, at **${firstValue}**. The next lowest was ${second}, at ${secondValue}."
	topAnswer        = "The highest ${measure} ${period}:\n\n1. **${first}**: ${firstValue}\n2. **${second}**: ${secondValue}\n3. **${last}**: ${lastValue}"
	comparisonAnswer = "In the same period a year earlier, ${first} came first with ${firstValue}."
	emptyAnswer      = "The query returned no rows, so I found no ${measure} for that selection. The name may be spelled differently in the data."
)

var rankingAnswers = []string{
	"**${first}** had the highest ${measure} ${period}, at **${firstValue}**, followed by ${second} at ${secondValue}. At the other end of the ranking, ${last} had the lowest, at ${lastValue}.",
	"${Measure} ${period} ranged from ${lastValue} for ${last} to **${firstValue}** for **${first}**. ${second} came second with ${secondValue}. The table lists every ${dimension} in descending order.",
	"Here is ${measure} by ${dimension} ${period}. **${first}** is highest at **${firstValue}**, ahead of ${second} at ${secondValue}, while ${last} is at the bottom of the list with ${lastValue}.",
}

var totalAnswers = []string{
	"${Measure} came to **${total}** ${period}. **${first}** was the largest ${dimension} with ${firstValue}, or ${share} of the total, followed by ${second} with ${secondValue}. ${last} was the smallest.",
	"**${first}** led with **${firstValue}** in ${measure} ${period}, which is ${share} of the overall ${total}. ${second} came next with ${secondValue}, and ${last} was last with ${lastValue}.",
}

var translatedAnswers = map[language.Tag]string{
	language.German:   "Im letzten Monat lag **${first}** mit **${firstValue}** vorn, gefolgt von ${second} mit ${secondValue}. Den niedrigsten Wert hatte ${last} mit ${lastValue}.",
	language.Spanish:  "El mes pasado, **${first}** tuvo el valor más alto, con **${firstValue}**, por delante de ${second} con ${secondValue}. El más bajo fue ${last}, con ${lastValue}.",
	language.French:   "Le mois dernier, **${first}** arrive en tête avec **${firstValue}**, devant ${second} avec ${secondValue}. ${last} ferme la marche avec ${lastValue}.",
	language.Japanese: "先月は **${first}** が **${firstValue}** で最も高く、次いで ${second} が ${secondValue} でした。最も低いのは ${last} の ${lastValue} です。",
}

var agentReasoning = []string{
	"The question is about ${measure} by ${dimension}, which ${table} holds. I will start with the same period a year earlier, as a baseline.",
	"With the baseline in hand, I will run the same breakdown for the period that was asked about.",
	"Both results are complete. I will name the leader, compare it with the baseline and add a chart.",
}

var suggestedQuestions = []string{"How does this compare with the period before?", "Which are the top three?"}
